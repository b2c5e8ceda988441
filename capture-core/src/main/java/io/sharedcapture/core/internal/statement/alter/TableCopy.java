package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.SqlMode;
import io.sharedcapture.core.internal.statement.syntax.Token;
import io.sharedcapture.core.internal.statement.syntax.Tokens;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import java.util.Objects;
import java.util.Set;

/**
 * An ALTER that copies the table stores every value again under the session's settings, also in
 * columns that it does not name. That can zero an odd date, and computes stored columns anew.
 */
final class TableCopy {
  private static final int ONE_BYTE = 255;
  private static final Set<String> COPYING_WORDS =
      Set.of(
          "CHECK",
          "CONVERT",
          "ENCRYPTION",
          "ENFORCED",
          "FOREIGN",
          "FULLTEXT",
          "ORDER",
          "PARTITION",
          "PARTITIONING",
          "SPATIAL",
          "SRID");

  private boolean ruledOut;
  private boolean implied;

  /** Looks through the rest of the statement, and leaves the cursor where it was. */
  TableCopy(Tokens in) {
    Token start = in.peek();
    while (!in.atEnd()) {
      if (in.acceptAny("ALGORITHM", "LOCK")) {
        in.accept("=");
        ruledOut |= in.at("INSTANT") || in.at("INPLACE") || in.at("NONE");
        implied |= in.at("COPY");
      } else if (!in.accept("DROP", "FOREIGN") && !in.accept("DROP", "CHECK")) {
        implied |= COPYING_WORDS.contains(in.next().word());
      }
    }
    in.rewind(start);
  }

  void check(TableSchema before, Alteration result, SqlMode mode) {
    if (ruledOut || !(implied || needsCopy(before, result))) {
      return;
    }
    for (Column column : result.after().columns()) {
      if (!result.origins().containsKey(column.name())) {
        continue;
      }
      boolean date = column.type() == ColumnType.DATE || column.type() == ColumnType.DATETIME;
      if (date && !mode.strict() && !mode.allowsEveryDate()) {
        throw new UnreadableException("outside strict mode, copying the table zeroes odd dates");
      }
      if (column.generation() != null
          && column.generation().stored()
          && before.columns().stream()
              .anyMatch(c -> c.type() == ColumnType.TIMESTAMP && RowSurvival.feeds(c, column))) {
        throw new UnreadableException("a stored column is computed again in another time zone");
      }
    }
  }

  private static boolean needsCopy(TableSchema before, Alteration result) {
    TableSchema after = result.after();
    boolean dropsGenerated =
        before.columns().stream()
            .anyMatch(old -> old.isGenerated() && !result.origins().containsValue(old.name()));
    if (dropsGenerated || (!after.key().isPrimary() && !after.key().equals(before.key()))) {
      return true;
    }
    return result.origins().entrySet().stream()
        .anyMatch(pair -> !isInPlace(before.column(pair.getValue()), after.column(pair.getKey())));
  }

  private static boolean isInPlace(Column from, Column to) {
    if (from.type() != to.type()
        || (from.nullable() && !to.nullable())
        || from.zerofill() != to.zerofill()
        || !Objects.equals(from.generation(), to.generation())
        || !Objects.equals(from.collation(), to.collation())) {
      return false;
    }
    return switch (from.type()) {
      case VARCHAR -> hasShortLength(from) == hasShortLength(to);
      case ENUM -> (from.labels().size() <= ONE_BYTE) == (to.labels().size() <= ONE_BYTE);
      default -> from.hasSameEncoding(to);
    };
  }

  private static boolean hasShortLength(Column column) {
    return column.length() * Capacity.unitBytes(column) <= ONE_BYTE;
  }
}
