/** Bounds-checked reading and writing of the log's binary forms. Not API. */
@NullMarked
package io.sharedcapture.values.internal.bytes;

import org.jspecify.annotations.NullMarked;
