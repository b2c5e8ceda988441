/**
 * Owning a capture: the start-up decision, one term of reading, and starting the next when it ends.
 */
@NullMarked
package io.sharedcapture.core.internal.owner;

import org.jspecify.annotations.NullMarked;
