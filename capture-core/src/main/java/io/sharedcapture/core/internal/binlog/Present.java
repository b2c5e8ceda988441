package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.store.internal.frame.BinlogPlace;

/**
 * Where the source's binlog ended at some moment. All that a query had seen by then lies before it.
 * The reverse does not hold, since MySQL logs a transaction before it commits it.
 *
 * @param micros that moment by the source's clock, in microseconds since 1970
 */
public record Present(BinlogPlace place, long micros) {}
