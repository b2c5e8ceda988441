/** The durable log and its subscriptions. Start at {@link io.sharedcapture.store.CaptureStore}. */
@NullMarked
package io.sharedcapture.store;

import org.jspecify.annotations.NullMarked;
