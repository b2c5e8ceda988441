package io.sharedcapture.core.internal.reader;

/**
 * A source transaction's identity and commit time.
 *
 * @param name its GTID without the number, or its binlog file
 * @param number its GTID's number, or the offset at which it begins
 */
record Origin(String name, long number, long micros, boolean isGtid) {}
