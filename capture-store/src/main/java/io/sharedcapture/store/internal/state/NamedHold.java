package io.sharedcapture.store.internal.state;

/**
 * One subscription's part in a hold that a host has named, which keeps frames beyond their release.
 *
 * @param released frames up to here are not needed for it
 * @param until when it lapses, in milliseconds since 1970 by the store's clock
 */
public record NamedHold(String name, long subscription, long released, long until) {}
