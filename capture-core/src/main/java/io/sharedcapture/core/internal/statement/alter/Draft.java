package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The columns after an ALTER, before the primary key has made its own NOT NULL.
 *
 * @param origins maps a column's name after to its name before
 * @param numbered the columns that the statement declares AUTO_INCREMENT
 */
record Draft(List<Column> columns, Map<String, String> origins, Set<String> numbered) {}
