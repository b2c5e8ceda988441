/** Consuming the log. Start at {@link io.sharedcapture.source.CapturedLogSource}. */
@NullMarked
package io.sharedcapture.source;

import org.jspecify.annotations.NullMarked;
