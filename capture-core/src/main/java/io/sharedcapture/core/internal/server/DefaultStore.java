package io.sharedcapture.core.internal.server;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Predicate;

/** The store of a capture that names none: a database of its own on the source's server. */
public record DefaultStore(JdbcUrl source) {
  private static final String DATABASE = TableName.quote(CaptureStore.DEFAULT_DATABASE);
  private static final String ROOT = DATABASE + ".capture_root";
  private static final String NAME_ANOTHER = "a store on a writable server with store(...).";

  public JdbcUrl url() {
    return source.with("dbname", CaptureStore.DEFAULT_DATABASE);
  }

  /** Opens it, and creates it if it is missing. */
  public CaptureStore open(String captureName) {
    return CaptureStore.open(url().textWithoutAccount(), source.account(), captureName);
  }

  public CaptureStore openExisting(String captureName) {
    return CaptureStore.openExisting(url().textWithoutAccount(), source.account(), captureName);
  }

  /** Returns what keeps the log from being kept there. It writes nothing. */
  public Optional<Problem> refusal() {
    return new Source(source).use(DefaultStore::refusal);
  }

  /**
   * Fails on a replica that follows its primary. Its copy of the store is not to be written: that
   * would stop its replication, and it does not show who has the capture.
   */
  public void requireNoCopy() {
    if (new Source(source).use(sql -> is(sql, Replication::isConnected))) {
      throw new CaptureException(onReplica().orElseThrow(), null);
    }
  }

  private static Optional<Problem> refusal(Sql sql) throws SQLException {
    // Not left to the first write: read_only lets an administrator's account through.
    if (sql.number("SELECT @@read_only OR @@innodb_read_only") == 1) {
      return unfit("the source is read-only", "Capture from the primary, or name " + NAME_ANOTHER);
    }
    try {
      sql.rehearse("UPDATE " + ROOT + " SET capture = capture WHERE FALSE");
      // A store that exists has come with a promotion, which may leave the replica's settings.
      boolean exists = sql.rehearseWrites(ROOT);
      return is(
              sql,
              state -> exists ? state.isConnected() : state.isReplica() && !state.looksPromoted())
          ? onReplica()
          : Optional.empty();
    } catch (SQLException e) {
      if (!SqlErrors.isDenied(e)) {
        throw e;
      }
      return unfit(
          "the source's account cannot write there",
          "Run: GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON %s.* TO %s; Or name %s"
              .formatted(DATABASE, Source.account(sql), NAME_ANOTHER));
    }
  }

  private static Optional<Problem> onReplica() {
    return unfit(
        "the source is a replica, which would then have transactions that its primary lacks",
        "Use the primary, stop this server's replication if it was promoted, or name "
            + NAME_ANOTHER);
  }

  private static boolean is(Sql sql, Predicate<Replication> test) throws SQLException {
    try {
      return test.test(Replication.read(sql));
    } catch (SQLException e) {
      if (!SqlErrors.isDenied(e)) {
        throw e;
      }
      return false; // The source's own checks ask for that privilege.
    }
  }

  private static Optional<Problem> unfit(String but, String remedy) {
    return Optional.of(
        new Problem(
            Reason.STORE_UNFIT,
            "No store is named, so the log would be kept in the database %s on the source's server, but %s."
                .formatted(CaptureStore.DEFAULT_DATABASE, but),
            remedy));
  }
}
