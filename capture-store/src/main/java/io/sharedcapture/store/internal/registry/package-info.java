/** What callers ask of subscriptions and consumers, and the status of both. Not API. */
@NullMarked
package io.sharedcapture.store.internal.registry;

import org.jspecify.annotations.NullMarked;
