package io.sharedcapture.store.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the source has not committed: {@code capture_staged} and {@code capture_prepared}. */
public record StagingTable(Sql sql, long capture) {
  public List<Long> stagedPieces() throws SQLException {
    return sql.list(
        """
        SELECT s.piece FROM capture_staged s
        JOIN capture_piece p ON p.capture = s.capture AND p.id = s.piece WHERE s.capture = ?""",
        row -> row.getLong(1),
        capture);
  }

  /** Returns the prepared transactions whose records are intact. */
  public List<Prepared> prepared() throws SQLException {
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

  void stage(List<Piece> pieces) throws SQLException {
    new PieceTable(sql, capture)
        .insert(pieces.stream().map(piece -> new PieceTable.Placed(piece, 0, 0)).toList());
    List<@Nullable Object[]> rows = new ArrayList<>();
    pieces.forEach(piece -> rows.add(new Object[] {capture, piece.ref().id()}));
    sql.insert("INSERT INTO capture_staged (capture, piece) VALUES :rows", rows);
  }

  /** Ends pieces' time in staging, and returns how many were there. */
  int unstage(Collection<Long> pieces) throws SQLException {
    return sql.updateByIds(
        "DELETE FROM capture_staged WHERE capture = ? AND piece IN :ids", pieces, capture);
  }

  void discard(Collection<Long> pieces) throws SQLException {
    for (long piece : pieces) { // One at a time, since a gigabyte would outlast the timeout.
      new PieceTable(sql, capture).delete(List.of(piece));
    }
    unstage(pieces);
  }

  void prepare(Collection<Prepared> transactions) throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Prepared prepared : transactions) {
      byte[] body = prepared.toBytes();
      rows.add(
          new Object[] {capture, prepared.xid().getBytes(UTF_8), body, Digest.of(body).bytes()});
    }
    sql.insert("REPLACE INTO capture_prepared (capture, xid, body, digest) VALUES :rows", rows);
  }

  void forget(Collection<String> xids) throws SQLException {
    for (String xid : xids) {
      sql.update(
          "DELETE FROM capture_prepared WHERE capture = ? AND xid = ?",
          capture,
          xid.getBytes(UTF_8));
    }
  }

  void clear() throws SQLException {
    discard(stagedPieces());
    sql.update("DELETE FROM capture_staged WHERE capture = ?", capture);
    sql.update("DELETE FROM capture_prepared WHERE capture = ?", capture);
  }
}
