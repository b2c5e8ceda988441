/** The table sink's dialect for MySQL. */
@NullMarked
package io.sharedcapture.sink.internal.mysql;

import org.jspecify.annotations.NullMarked;
