package io.sharedcapture.store.internal.frame;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * An XA transaction between its PREPARE and its COMMIT or ROLLBACK.
 *
 * @param positions how many positions its commit will take
 * @param touched every table that it wrote, since any may be subscribed before it commits
 * @param touchedAny whether it wrote tables that cannot be named
 * @param shifts the streams whose rows another reader has staged, each with the number of positions
 *     that come before those which that reader counted
 */
public record Prepared(
    String xid,
    long positions,
    List<StagedPart> parts,
    List<TableName> touched,
    boolean touchedAny,
    Map<Long, Long> shifts) {

  public Prepared(
      String xid,
      long positions,
      List<StagedPart> parts,
      List<TableName> touched,
      boolean touchedAny) {
    this(xid, positions, parts, touched, touchedAny, Map.of());
  }

  /** Returns the streams that have all of their rows here. */
  public Set<Long> streams() {
    Set<Long> streams = new HashSet<>(shifts.keySet());
    parts.forEach(part -> streams.add(part.stream()));
    return streams;
  }

  /** Returns the frame that publishes one of its parts. */
  public Draft publish(StagedPart part, Commit commit) {
    long shift = shifts.getOrDefault(part.stream(), 0L);
    return part.publish(
        new Commit(
            commit.origin(),
            commit.number(),
            commit.micros(),
            commit.firstPosition() + shift,
            commit.positions() - shift));
  }

  /** Takes another reader's rows of the same transaction for some streams, in place of its own. */
  public Prepared adopting(Prepared other, Set<Long> streams) {
    Map<Long, Long> shifted = new HashMap<>(shifts);
    streams.forEach(stream -> shifted.put(stream, positions));
    return new Prepared(
        xid,
        positions + other.positions,
        Stream.concat(
                parts.stream().filter(part -> !streams.contains(part.stream())),
                other.parts.stream())
            .toList(),
        Stream.concat(touched.stream(), other.touched.stream()).distinct().toList(),
        touchedAny || other.touchedAny,
        shifted);
  }

  /** Gives one stream's rows to another. */
  public Prepared moving(long from, long to) {
    Map<Long, Long> moved = new HashMap<>();
    shifts.forEach((stream, shift) -> moved.put(stream == from ? to : stream, shift));
    return new Prepared(
        xid,
        positions,
        parts.stream()
            .map(
                part ->
                    part.stream() != from
                        ? part
                        : new StagedPart(
                            to,
                            part.piece(),
                            part.firstOrdinal(),
                            part.lastOrdinal(),
                            part.changes()))
            .toList(),
        touched,
        touchedAny,
        moved);
  }

  public byte[] toBytes() {
    ByteWriter out = new ByteWriter().text(xid).varint(positions);
    out.list(parts, part -> part.write(out))
        .list(touched, table -> out.text(table.database()).text(table.table()))
        .bool(touchedAny);
    new TreeMap<>(shifts).forEach((stream, shift) -> out.varint(stream).varint(shift));
    return out.toByteArray();
  }

  public static Prepared read(ByteReader in) {
    return new Prepared(
        in.text(),
        in.varint(),
        in.list(() -> StagedPart.read(in)),
        in.list(() -> new TableName(in.text(), in.text())),
        in.bool(),
        readShifts(in));
  }

  private static Map<Long, Long> readShifts(ByteReader in) {
    Map<Long, Long> shifts = new HashMap<>();
    while (in.remaining() > 0) {
      shifts.put(in.varint(), in.varint());
    }
    return shifts;
  }
}
