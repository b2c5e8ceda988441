package io.sharedcapture.store.internal.frame;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.SchemaCodec;
import java.time.ZoneOffset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The content of a GAP frame: something that rows cannot express.
 *
 * <p>Its problem comes first, which is all that format 1 has. So a process of that format stops
 * here, whatever follows.
 *
 * @param change the stream's definition from here on, if it is another. A SCHEMA frame follows
 */
public record Gap(Kind kind, Problem problem, @Nullable Redefinition change) {

  /** What has happened, from the least to the most. The stream goes on after all but the last. */
  public enum Kind {
    /** Values were converted in a zone other than UTC, which a target can repeat. */
    CONVERTED,
    NEW_COLUMNS,
    OLD_ROWS,
    LOST_CHANGES,
    /** The stream's subscriptions are suspended, each until its reload. */
    FINAL
  }

  /** What {@link TableEvent.Altered} tells. */
  public record Redefinition(TableSchema schema, Map<String, String> origins, ZoneOffset zone) {}

  public ByteWriter write() {
    ByteWriter out = Problems.write(problem);
    if (kind != Kind.FINAL) {
      out.text(kind.name());
    }
    if (change != null) {
      SchemaCodec.write(change.schema(), out);
      SchemaSeal.writeOrigins(change.origins(), out);
      out.signedVarint(change.zone().getTotalSeconds());
    }
    return out;
  }

  public static Gap read(ByteReader in) {
    Problem problem = Problems.read(in);
    Kind kind = in.remaining() == 0 ? Kind.FINAL : in.constant(Kind.class);
    return new Gap(
        kind,
        problem,
        in.remaining() == 0
            ? null
            : new Redefinition(
                SchemaCodec.read(in),
                SchemaSeal.readOrigins(in),
                ZoneOffset.ofTotalSeconds((int) in.signedVarint())));
  }
}
