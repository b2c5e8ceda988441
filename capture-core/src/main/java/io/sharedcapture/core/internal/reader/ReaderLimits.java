package io.sharedcapture.core.internal.reader;

/**
 * What bounds the reader's memory and the store's staging.
 *
 * @param commitChanges the changes at which a store commit is cut, or a transaction staged
 * @param commitBytes the same, in bytes of rows
 * @param stagingBytes the most that uncommitted transactions may stage, all together
 */
public record ReaderLimits(int commitChanges, int commitBytes, long stagingBytes) {}
