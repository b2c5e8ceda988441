package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.statement.SourceCatalog;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.state.Registration;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * All that the reader needs from outside.
 *
 * @param fold makes table names equal exactly if the source takes them for one
 * @param logsCascades whether the rows that a foreign key changes are in the binlog
 * @param registry reads subscriptions' rows by id, to check boundaries against their intents
 * @param catalog answers the look-ups that a logged statement needs
 * @param resumed runs before the first event, once the binlog has proved to be the right one
 */
public record ReaderContext(
    ReaderLimits limits,
    UnaryOperator<TableName> fold,
    boolean logsCascades,
    ActiveLoads loads,
    Function<Collection<Long>, List<Registration>> registry,
    SourceCatalog catalog,
    Runnable resumed) {}
