/** The definitions of captured tables: names, columns and indexes, as they were when sealed. */
@NullMarked
package io.sharedcapture.schema;

import org.jspecify.annotations.NullMarked;
