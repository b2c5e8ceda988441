package io.sharedcapture.store.internal.frame;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.List;

/**
 * An XA transaction between its PREPARE and its COMMIT or ROLLBACK.
 *
 * @param positions how many positions its commit will take
 * @param touched every table that it wrote, since any may be subscribed before it commits
 * @param touchedAny whether it wrote tables that cannot be named
 */
public record Prepared(
    String xid,
    long positions,
    List<StagedPart> parts,
    List<TableName> touched,
    boolean touchedAny) {

  public byte[] toBytes() {
    ByteWriter out = new ByteWriter().text(xid).varint(positions);
    return out.list(parts, part -> part.write(out))
        .list(touched, table -> out.text(table.database()).text(table.table()))
        .bool(touchedAny)
        .toByteArray();
  }

  public static Prepared read(ByteReader in) {
    return new Prepared(
        in.text(),
        in.varint(),
        in.list(() -> StagedPart.read(in)),
        in.list(() -> new TableName(in.text(), in.text())),
        in.bool());
  }
}
