/** The consumer's thread and its two ways of delivering. Not API. */
@NullMarked
package io.sharedcapture.source.internal;

import org.jspecify.annotations.NullMarked;
