package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import java.util.List;
import java.util.Map;

/**
 * The columns after an ALTER, before the primary key has made its own NOT NULL.
 *
 * @param origins maps a column's name after to its name before
 */
record AlteredColumns(List<Column> columns, Map<String, String> origins) {}
