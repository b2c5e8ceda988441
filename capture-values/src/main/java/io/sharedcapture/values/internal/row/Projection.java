package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.stream.IntStream;

/** Copies the chosen columns of row images, without decoding them. */
public final class Projection {
  private final RowLayout whole;
  private final int[] sources;
  private final boolean keepsAll;

  Projection(RowLayout whole, TableSchema selected) {
    this.whole = whole;
    sources = selected.columns().stream().mapToInt(column -> source(whole, column)).toArray();
    keepsAll =
        sources.length == whole.columnCount()
            && IntStream.range(0, sources.length).allMatch(i -> sources[i] == i);
  }

  /** Appends the image of the chosen columns. */
  public void copy(byte[] bytes, int offset, int end, ByteWriter out) {
    if (keepsAll) {
      out.raw(bytes, offset, end - offset);
      return;
    }
    int[] bounds = whole.bounds(bytes, offset, end);
    int start = RowLayout.startImage(sources.length, out);
    for (int i = 0; i < sources.length; i++) {
      int source = sources[i];
      if (RowLayout.isNull(bytes, offset, source)) {
        RowLayout.setNull(out, start, i);
      } else {
        out.raw(bytes, bounds[source], bounds[source + 1] - bounds[source]);
      }
    }
  }

  private static int source(RowLayout whole, Column chosen) {
    int place = whole.schema().indexOf(chosen.name());
    if (place < 0 || !Schemas.haveSameEncoding(whole.column(place), chosen)) {
      throw new IllegalArgumentException(
          whole.schema().name() + " has no column like " + chosen.name());
    }
    return place;
  }
}
