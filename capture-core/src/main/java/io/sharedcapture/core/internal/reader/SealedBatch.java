package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.state.LogCommit;

/**
 * One store commit, ready to be written.
 *
 * @param changes the changes and loaded rows that it publishes
 * @param bytes what it weighed in memory
 */
public record SealedBatch(LogCommit commit, long changes, long bytes) {}
