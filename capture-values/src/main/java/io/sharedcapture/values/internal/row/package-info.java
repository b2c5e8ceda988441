/**
 * Row images in the binlog's own encoding, and their exact way to and from Java and SQL. Not API.
 */
@NullMarked
package io.sharedcapture.values.internal.row;

import org.jspecify.annotations.NullMarked;
