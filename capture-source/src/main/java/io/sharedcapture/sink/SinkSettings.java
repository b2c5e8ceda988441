package io.sharedcapture.sink;

import io.sharedcapture.schema.TableName;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the caller has chosen.
 *
 * @param mapping null for the source's table name in the connection's database
 */
record SinkSettings(
    @Nullable UnaryOperator<TableName> mapping, boolean follows, boolean initialized) {}
