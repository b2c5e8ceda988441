package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.row.Capacity;
import io.sharedcapture.values.internal.row.MySqlCharset;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * A change of one column's type, in a statement that succeeded. Strict mode fails a statement for a
 * number out of range or a character that cannot be converted, but not for rounding, lost trailing
 * spaces or a time zone's repeated hour.
 */
record Retype(Column from, Column to, AlterSettings session) {
  private static final String CHANGED = "a column's new type may have changed its values";

  Optional<Harm> harm() {
    if (Schemas.haveSameEncoding(from, to) || !isMoment(from) || !isMoment(to)) {
      return keepsValues() ? Optional.empty() : Optional.of(loss());
    } else if (to.type() == ColumnType.DATE
        || to.scale() < from.scale()
        || (isZoned() && session.offset().isEmpty())) {
      return Optional.of(Harm.to(to, CHANGED));
    }
    // Outside strict mode, a date that the session or the type does not allow becomes zero.
    return strict() || from.type() == ColumnType.TIMESTAMP
        ? Optional.empty()
        : Optional.of(Harm.zeroing(to, CHANGED));
  }

  /** Says whether values pass between the session's time zone and UTC. */
  boolean converts() {
    return isZoned() && from.type() != to.type();
  }

  static boolean isMoment(Column column) {
    return column.type() == ColumnType.DATE
        || column.type() == ColumnType.DATETIME
        || column.type() == ColumnType.TIMESTAMP;
  }

  private boolean isZoned() {
    return from.type() == ColumnType.TIMESTAMP || to.type() == ColumnType.TIMESTAMP;
  }

  /** A value that does not fit is cut to the most that does. */
  private Harm loss() {
    if (Capacity.isExactNumber(from.type())
        && Capacity.isExactNumber(to.type())
        && to.scale() >= from.scale()) {
      String belowRange = to.unsigned() && !from.unsigned() ? " OR %s = 0" : "";
      return Harm.leaving(
          to, CHANGED, "ABS(%s) >= " + Capacity.greatest(to).toPlainString() + belowRange);
    }
    boolean onlyShorter =
        from.type().isText()
            && to.type() == ColumnType.VARCHAR
            && keepsCharacters()
            && !session.mode().padsChar();
    return onlyShorter
        ? Harm.leaving(to, CHANGED, "CHAR_LENGTH(%s) >= " + to.length())
        : Harm.to(to, CHANGED);
  }

  private boolean keepsValues() {
    ColumnType source = from.type();
    ColumnType target = to.type();
    if (source == target && !from.labels().isEmpty()) {
      return keepsLabels();
    }
    if (Schemas.haveSameEncoding(from, to)) {
      return true;
    }
    if (Capacity.isExactNumber(source) && Capacity.isExactNumber(target)) {
      return to.scale() >= from.scale() && (strict() || Capacity.holdsRange(to, from));
    }
    if (source.isText() && target.isText()) {
      return keepsCharacters() && holdsText();
    }
    if (source.isBinary() && target.isBinary()) {
      return target != ColumnType.BINARY && Capacity.holdsLength(to, from);
    }
    return switch (target) {
      case FLOAT -> source == ColumnType.FLOAT && isPlainFloatingPoint();
      case DOUBLE ->
          (source == ColumnType.FLOAT
                  || source == ColumnType.DOUBLE
                  || (source.isInteger() && source != ColumnType.BIGINT))
              && isPlainFloatingPoint();
      case BIT -> source == ColumnType.BIT && to.length() >= from.length();
      case TIME -> source == ColumnType.TIME && to.scale() >= from.scale();

      default -> false;
    };
  }

  private boolean isPlainFloatingPoint() {
    return to.length() == 0 && (from.unsigned() || !to.unsigned());
  }

  /** A copy goes by label, so labels must stay distinct. */
  private boolean keepsLabels() {
    if (from.labels().equals(to.labels()) && Objects.equals(from.collation(), to.collation())) {
      return true;
    }
    return Capacity.holdsLabels(to, from) && hasDistinctLabels(to, session);
  }

  /** Only strict mode refuses labels that the collation takes for one. */
  static boolean hasDistinctLabels(Column column, AlterSettings session) {
    List<String> labels = column.labels();
    return session.mode().strict()
        || (labels.stream().allMatch(label -> label.matches("[ -~]*"))
            && labels.stream().map(label -> label.toLowerCase(Locale.ROOT)).distinct().count()
                == labels.size());
  }

  private boolean keepsCharacters() {
    MySqlCharset source = MySqlCharset.of(from);
    MySqlCharset target = MySqlCharset.of(to);
    return source == target
        || (Repertoire.isUtf8(target) && source == MySqlCharset.LATIN1)
        || (target == MySqlCharset.UTF8MB4 && source == MySqlCharset.UTF8MB3)
        || (strict() && Repertoire.isFaithful(target));
  }

  private boolean holdsText() {
    if (from.type() == ColumnType.CHAR) {
      boolean padded = session.mode().padsChar() && to.type() != ColumnType.CHAR;
      return !padded && (hasRoom() || (strict() && !Capacity.isLarge(to.type())));
    }
    return to.type() != ColumnType.CHAR && hasRoom();
  }

  private boolean hasRoom() {
    return Capacity.holdsLength(to, from);
  }

  private boolean strict() {
    return session.mode().strict();
  }
}
