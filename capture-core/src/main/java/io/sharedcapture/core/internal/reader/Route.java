package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the binlog is read again for parked streams. It is always asked for by file and offset, and
 * what the streams already have is passed over here.
 *
 * @param from what they have
 * @param serverEnd null if the place of {@code from} holds. Otherwise its GTIDs count, and this is
 *     the end of the source's binlog, before which they all lie
 * @param dump where the binlog is asked for
 * @param prepares where the XA transactions begin that are undecided at {@code from}, and are read
 *     again
 * @param delivered those undecided ones whose rows Debezium has delivered
 * @param unfindable those whose PREPARE is no longer in the binlog
 * @param loss why changes are missing before {@code from}, if any are
 * @param stops where the ranges of unsubscribed subscriptions end
 */
public record Route(
    ParkedPlace from,
    @Nullable BinlogPlace serverEnd,
    DumpStart.AtPlace dump,
    Set<BinlogPlace> prepares,
    Set<String> delivered,
    Set<String> unfindable,
    @Nullable String loss,
    Set<ResumePoint> stops) {}
