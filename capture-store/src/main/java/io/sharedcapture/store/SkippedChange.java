package io.sharedcapture.store;

import java.time.Instant;

/**
 * The record of a change that an operator kept from a subscription's sink.
 *
 * @param subscription the subscription's name
 * @param version the change's version
 * @param note the reason that was given
 * @param time when the call was made
 */
public record SkippedChange(String subscription, long version, String note, Instant time) {}
