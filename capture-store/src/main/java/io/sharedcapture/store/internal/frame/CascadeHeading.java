package io.sharedcapture.store.internal.frame;

import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.SchemaCodec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the record of a cascade begins. It needs nothing outside itself, so it can be staged across a
 * change of the lineage. The rest of the record is, for each row of the parent and then for each
 * step, the image of {@code where} and any image of {@code set}.
 *
 * @param movesRows whether it can change the key of a row in the stream's table
 * @param doubt why the rows that changed cannot be told, or else empty
 */
public record CascadeHeading(
    TableName parent, List<Step> steps, List<ForeignKey> onward, boolean movesRows, String doubt) {

  private static final String MOVED_UNDER_LOAD =
      "It can have given rows another key while the table was being loaded.";

  /**
   * A key that refers to the parent, and the columns of its images; no {@code set} for a delete.
   */
  public record Step(ForeignKey key, RowLayout where, @Nullable RowLayout set) {}

  public static CascadeHeading inDoubt(TableName parent, String doubt) {
    return new CascadeHeading(parent, List.of(), List.of(), false, doubt);
  }

  public byte[] toBytes() {
    ByteWriter out = new ByteWriter();
    SchemaCodec.write(parent, out);
    out.list(
        steps,
        step -> {
          RowLayout set = step.set();
          SchemaCodec.write(step.key(), out);
          SchemaCodec.write(step.where().schema(), out);
          out.bool(set != null);
          if (set != null) {
            SchemaCodec.write(set.schema(), out);
          }
        });
    return out.list(onward, key -> SchemaCodec.write(key, out))
        .bool(movesRows)
        .text(doubt)
        .toByteArray();
  }

  static CascadeHeading read(ByteReader in) {
    return new CascadeHeading(
        SchemaCodec.readName(in),
        in.list(
            () ->
                new Step(
                    SchemaCodec.readForeignKey(in), layout(in), in.bool() ? layout(in) : null)),
        in.list(() -> SchemaCodec.readForeignKey(in)),
        in.bool(),
        in.text());
  }

  /** Returns this as a subscription must take it. A load misses a row that moves behind it. */
  CascadeHeading seen(boolean duringLoad) {
    return movesRows && duringLoad ? inDoubt(parent, MOVED_UNDER_LOAD) : this;
  }

  /** Reads the rest of the record. */
  List<TableEvent.Cascaded.Match> matches(ByteReader in) {
    List<TableEvent.Cascaded.Match> matches = new ArrayList<>();
    while (!steps.isEmpty() && in.remaining() > 0) {
      for (Step step : steps) {
        RowLayout set = step.set();
        matches.add(
            new TableEvent.Cascaded.Match(
                step.key(), row(step.where(), in), set == null ? null : row(set, in)));
      }
    }
    return matches;
  }

  private static RowLayout layout(ByteReader in) {
    return RowLayout.of(SchemaCodec.read(in));
  }

  private static Row row(RowLayout layout, ByteReader in) {
    int start = in.skip(layout.end(in.array(), in.offset(), in.limit()) - (long) in.offset());
    return layout.row(in.array(), start, in.offset());
  }
}
