package io.sharedcapture.values.internal.row;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows of one definition from rows of another. Columns that it need not compute are not
 * decoded.
 */
public final class Reshaper {
  private final RowLayout from;
  private final RowLayout to;
  private final int[] places;
  private final List<@Nullable Function<Row, @Nullable Object>> functions = new ArrayList<>();

  /**
   * Pairs the definitions.
   *
   * @param computed gives, by name, what {@link RowImages#of} takes for some new columns. Each
   *     other one must have an old column of its name and encoding
   */
  public Reshaper(
      TableSchema from, TableSchema to, Map<String, Function<Row, @Nullable Object>> computed) {
    this.from = RowLayout.of(from);
    this.to = RowLayout.of(to);
    places = to.columnNames().stream().mapToInt(from::indexOf).toArray();
    to.columnNames().forEach(name -> functions.add(computed.get(name)));
  }

  /** Returns the new row, or throws what {@link RowImages#of} does. */
  public Row apply(Row row) {
    byte[] image = RowImages.bytes(row);
    int[] bounds = from.bounds(image, 0, image.length);
    ByteWriter out = new ByteWriter(image.length + 64);
    RowLayout.startImage(places.length, out);
    for (int i = 0; i < places.length; i++) {
      Function<Row, @Nullable Object> function = functions.get(i);
      if (function != null) {
        RowImages.append(to, i, function.apply(row), out);
      } else if (RowLayout.isNull(image, 0, places[i])) {
        RowLayout.setNull(out, 0, i);
      } else {
        out.raw(image, bounds[places[i]], bounds[places[i] + 1] - bounds[places[i]]);
      }
    }
    return to.row(out.array(), 0, out.size());
  }
}
