/** Bounds-checked reading and writing of the log's binary forms. Not API. */
@NullMarked
package io.sharedcapture.store.internal.bytes;

import org.jspecify.annotations.NullMarked;
