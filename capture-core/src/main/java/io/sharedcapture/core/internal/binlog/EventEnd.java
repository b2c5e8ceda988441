package io.sharedcapture.core.internal.binlog;

/**
 * Where an event ends in the binlog.
 *
 * @param fingerprint its time and checksum
 * @param seconds its time, in seconds since 1970
 */
public record EventEnd(String file, long offset, long size, long fingerprint, long seconds) {}
