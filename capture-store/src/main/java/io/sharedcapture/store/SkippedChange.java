package io.sharedcapture.store;

import java.time.Instant;

/**
 * The record of what a subscription's sink was not given: one change that an operator skipped,
 * changes that were lost, or all between a stop and the reload that led past it.
 *
 * @param subscription the subscription's name
 * @param version the change's version, or that at which the subscription went on
 * @param note the reason that was given, or the stop
 * @param time when that was decided
 */
public record SkippedChange(String subscription, long version, String note, Instant time) {}
