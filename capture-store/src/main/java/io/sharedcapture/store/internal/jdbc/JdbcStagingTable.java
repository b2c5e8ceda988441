package io.sharedcapture.store.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.storage.PieceTable;
import io.sharedcapture.store.internal.storage.StagingTable;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.Digest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the source has not committed: {@code capture_staged} and {@code capture_prepared}. */
record JdbcStagingTable(Statements sql, long capture) implements StagingTable {
  @Override
  public List<Long> stagedPieces() {
    return sql.list(
        """
        SELECT s.piece FROM capture_staged s
        JOIN capture_piece p ON p.capture = s.capture AND p.id = s.piece WHERE s.capture = ?""",
        row -> row.getLong(1),
        capture);
  }

  @Override
  public List<Prepared> prepared() {
    return sql
        .list(
            "SELECT body, digest FROM capture_prepared WHERE capture = ?",
            row ->
                Digest.of(row.getBytes(1)).equals(new Digest(row.getBytes(2)))
                    ? Optional.of(Prepared.read(new ByteReader(row.getBytes(1))))
                    : Optional.<Prepared>empty(),
            capture)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  @Override
  public void stage(List<Piece> pieces) {
    new JdbcPieceTable(sql, capture)
        .insert(pieces.stream().map(piece -> new PieceTable.Placed(piece, 0, 0)).toList());
    List<@Nullable Object[]> rows = new ArrayList<>();
    pieces.forEach(piece -> rows.add(new Object[] {capture, piece.ref().id()}));
    sql.insert("INSERT INTO capture_staged (capture, piece) VALUES :rows", rows);
  }

  @Override
  public int unstage(Collection<Long> pieces) {
    return sql.updateByIds(
        "DELETE FROM capture_staged WHERE capture = ? AND piece IN :ids", pieces, capture);
  }

  @Override
  public void discard(Collection<Long> pieces) {
    for (long piece : pieces) { // One at a time, since a gigabyte would outlast the timeout.
      new JdbcPieceTable(sql, capture).delete(List.of(piece));
    }
    unstage(pieces);
  }

  @Override
  public void prepare(Collection<Prepared> transactions) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Prepared prepared : transactions) {
      byte[] body = prepared.toBytes();
      rows.add(
          new Object[] {capture, prepared.xid().getBytes(UTF_8), body, Digest.of(body).bytes()});
    }
    sql.insert("REPLACE INTO capture_prepared (capture, xid, body, digest) VALUES :rows", rows);
  }

  @Override
  public void forget(Collection<String> xids) {
    for (String xid : xids) {
      sql.update(
          "DELETE FROM capture_prepared WHERE capture = ? AND xid = ?",
          capture,
          xid.getBytes(UTF_8));
    }
  }

  @Override
  public void clear() {
    discard(stagedPieces());
    sql.update("DELETE FROM capture_staged WHERE capture = ?", capture);
    sql.update("DELETE FROM capture_prepared WHERE capture = ?", capture);
  }
}
