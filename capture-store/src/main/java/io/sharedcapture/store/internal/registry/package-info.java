/** Subscriptions: their rows, their transitions, and their consumers' cursors. Not API. */
@NullMarked
package io.sharedcapture.store.internal.registry;

import org.jspecify.annotations.NullMarked;
