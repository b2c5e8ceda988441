package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.store.internal.frame.BinlogPlace;

/**
 * Where an event ends in the binlog.
 *
 * @param size 0 for a place that was reached without reading the event before it
 * @param fingerprint its time and checksum; without an event, the time at which the file was begun
 * @param seconds its time, in seconds since 1970
 */
public record EventEnd(String file, long offset, long size, long fingerprint, long seconds) {
  public BinlogPlace place() {
    return new BinlogPlace(file, offset);
  }
}
