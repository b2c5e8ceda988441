/** The log's frames and their binary forms, free of any I/O. Not API. */
@NullMarked
package io.sharedcapture.store.internal.frame;

import org.jspecify.annotations.NullMarked;
