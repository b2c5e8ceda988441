package io.sharedcapture.values.internal.row;

import io.sharedcapture.change.Row;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Sorts rows about as an index does, for locality. Collations are ignored, so rely on no order. */
public final class RowOrder {
  private record Keyed(long number, Cell cell, Row row) implements Comparable<Keyed> {
    @Override
    public int compareTo(Keyed other) {
      Cell theirs = other.cell;
      return number != other.number
          ? Long.compare(number, other.number)
          : Arrays.compareUnsigned(
              cell.image(), cell.from(), cell.to(), theirs.image(), theirs.from(), theirs.to());
    }
  }

  private RowOrder() {}

  /** Returns the rows by their values in a column that is never NULL. */
  public static List<Row> by(int column, List<Row> rows) {
    return rows.stream().map(row -> keyed(row, column)).sorted().map(Keyed::row).toList();
  }

  private static Keyed keyed(Row row, int column) {
    Cell cell = Objects.requireNonNull(ImageRow.of(row).cell(column));
    return new Keyed(cell.column().type().isInteger() ? cell.bits() : 0, cell, row);
  }
}
