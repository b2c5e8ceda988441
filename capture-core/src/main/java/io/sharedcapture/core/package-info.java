/** The reader. Start at {@link io.sharedcapture.core.SharedCapture}. */
@NullMarked
package io.sharedcapture.core;

import org.jspecify.annotations.NullMarked;
