package io.sharedcapture.change;

import java.time.Instant;

/**
 * The source transaction that made a change. Loaded rows have none, and carry the binlog file, the
 * offset and the time as of which they hold. Only the library makes one, and it may gain
 * components.
 *
 * @param id its GTID, or with GTIDs off the binlog file and offset at which it began
 * @param commitTime when it committed, by the source's clock
 */
public record SourceTransaction(String id, Instant commitTime) {}
