package io.sharedcapture.store.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.state.Hold;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Load;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.Registration.Range;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import io.sharedcapture.values.internal.Parts;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_subscription}. Each row carries a digest, checked on every read. */
record JdbcSubscriptionTable(Statements sql, long capture) implements SubscriptionTable {
  private static final String COLUMNS =
      """
      id, name, source_database, source_table, chosen_columns, existing_rows, accepts_cascades,
      phase, operation, operation_id, generation, stream, start_frame, start_position, loaded_frame,
      stop_frame, stop_position, load_token, load_rows, load_estimate, load_began_at, problem, digest""";
  private static final String SELECT =
      "SELECT " + COLUMNS + " FROM capture_subscription WHERE capture = ?";

  private static final String HOLDS =
      """
      SELECT u.id, u.stream, u.phase, u.start_frame, u.stop_frame, c.released_frame, c.rewind_frame
      FROM capture_subscription u
      LEFT JOIN capture_cursor c ON c.capture = u.capture AND c.subscription = u.id
      WHERE u.capture = ? AND\s""";

  @Override
  public List<Stored> stored() {
    return sql.list(SELECT + " ORDER BY name, generation", JdbcSubscriptionTable::stored, capture);
  }

  @Override
  public List<Stored> stored(Collection<Long> ids) {
    return sql.listByIds(SELECT + " AND id IN :ids", ids, JdbcSubscriptionTable::stored, capture);
  }

  @Override
  public List<Registration> all() {
    return sql.list(SELECT + " ORDER BY name, generation", JdbcSubscriptionTable::intact, capture);
  }

  @Override
  public List<Registration> find(Collection<Long> ids) {
    return sql.listByIds(SELECT + " AND id IN :ids", ids, JdbcSubscriptionTable::intact, capture);
  }

  @Override
  public List<Registration> onStreams(Collection<Long> streams) {
    return sql.listByIds(
        SELECT + " AND stream IN :ids", streams, JdbcSubscriptionTable::intact, capture);
  }

  @Override
  public List<Registration> changedAfter(long version) {
    return sql.list(
        SELECT + " AND version > ? ORDER BY version",
        JdbcSubscriptionTable::intact,
        capture,
        version);
  }

  @Override
  public List<Registration> named(Collection<String> names) {
    List<Registration> found = new ArrayList<>();
    for (List<String> part : Parts.of(names)) {
      List<Object> values = new ArrayList<>(List.of(capture));
      values.addAll(part);
      String where =
          " AND name IN "
              + Sql.marks(part.size())
              + " AND phase <> 'DROPPED' ORDER BY name, generation";
      found.addAll(sql.list(SELECT + where, JdbcSubscriptionTable::intact, values.toArray()));
    }
    return found;
  }

  @Override
  public List<Hold> holdsOn(Collection<Long> streams) {
    return sql.listByIds(HOLDS + "u.stream IN :ids", streams, JdbcSubscriptionTable::hold, capture);
  }

  @Override
  public List<Hold> holdsOf(Collection<Long> ids) {
    return sql.listByIds(HOLDS + "u.id IN :ids", ids, JdbcSubscriptionTable::hold, capture);
  }

  @Override
  public List<Long> unreferenced(long version) {
    return sql.list(
        """
        SELECT u.id FROM capture_subscription u
        LEFT JOIN capture_stream s ON s.capture = u.capture AND s.id = u.stream
        WHERE u.capture = ? AND u.version <= ? AND u.phase IN ('DROPPED', 'ENDED')
          AND (u.phase = 'DROPPED' OR EXISTS (
            SELECT 1 FROM capture_subscription n
            WHERE n.capture = u.capture AND n.name = u.name AND n.generation > u.generation))
          AND NOT EXISTS (
            SELECT 1 FROM capture_frame f FORCE INDEX (by_stream)
            WHERE f.capture = u.capture AND f.stream = u.stream AND f.subscription = u.id
              AND f.number > s.floor_frame)
        LIMIT 100""",
        row -> row.getLong(1),
        capture,
        version);
  }

  @Override
  public void save(Collection<Registration> registrations, long version) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Registration registration : registrations) {
      List<@Nullable Object> values = values(registration);
      values.addAll(List.of(digest(values).bytes(), capture, version));
      rows.add(values.toArray());
    }
    sql.insert(
        "REPLACE INTO capture_subscription (" + COLUMNS + ", capture, version) VALUES :rows", rows);
  }

  @Override
  public void delete(long id) {
    sql.update("DELETE FROM capture_subscription WHERE capture = ? AND id = ?", capture, id);
  }

  private static Hold hold(ResultSet row) throws SQLException {
    return new Hold(
        row.getLong(1),
        row.getLong(2),
        Phase.valueOf(row.getString(3)),
        row.getLong(4),
        row.getLong(5),
        row.getLong(6),
        row.getObject(7, Long.class));
  }

  private static List<@Nullable Object> values(Registration row) {
    SubscriptionRequest request = row.request();
    ByteWriter columns = new ByteWriter();
    columns.list(request.columns(), columns::text);
    // A process that knows nothing of these takes the row for altered, and stops.
    if (request.start().isPresent() || row.isParked()) {
      columns.text(request.start().orElse(""));
      Optional.ofNullable(row.parked()).ifPresent(parked -> parked.write(columns));
    }
    Range range = row.range();
    Load load = row.load();
    return new ArrayList<>(
        Arrays.<@Nullable Object>asList(
            row.id(),
            request.name(),
            request.table().database(),
            request.table().table(),
            columns.toByteArray(),
            request.existingRows(),
            request.acceptsUnloggedCascades(),
            row.phase().name(),
            row.operation().kind().name(),
            row.operation().id(),
            row.generation(),
            range.stream(),
            range.startFrame(),
            range.startPosition(),
            range.loadedFrame(),
            range.stopFrame(),
            range.stopPosition(),
            load.token(),
            load.rows(),
            load.estimatedRows(),
            load.beganAt(),
            Problems.toColumn(row.problem())));
  }

  private static Digest digest(List<@Nullable Object> values) {
    ByteWriter out = new ByteWriter(256);
    for (Object value : values) {
      out.blob(value instanceof byte[] bytes ? bytes : String.valueOf(value).getBytes(UTF_8));
    }
    return Digest.of(out.toByteArray());
  }

  private static Registration intact(ResultSet row) throws SQLException {
    Stored stored = stored(row);
    if (stored.registration() == null) {
      throw new CaptureException(
          Problems.damage("The row of subscription " + stored.name() + " was altered."), null);
    }
    return stored.registration();
  }

  private static Stored stored(ResultSet row) throws SQLException {
    Registration registration;
    try {
      registration = parse(row);
    } catch (MalformedBytesException | IllegalArgumentException | CaptureException e) {
      registration = null;
    }
    boolean intact =
        registration != null && digest(values(registration)).equals(new Digest(row.getBytes(23)));
    return new Stored(
        row.getLong(1), row.getString(2), row.getLong(12), intact ? registration : null);
  }

  private static Registration parse(ResultSet row) throws SQLException {
    ByteReader columns = new ByteReader(row.getBytes(5));
    return new Registration(
        row.getLong(1),
        new SubscriptionRequest(
            row.getString(2),
            new TableName(row.getString(3), row.getString(4)),
            columns.list(columns::text),
            row.getBoolean(6),
            row.getBoolean(7),
            Optional.empty(),
            Optional.of(columns.remaining() == 0 ? "" : columns.text())
                .filter(start -> !start.isEmpty())),
        Phase.valueOf(row.getString(8)),
        new Operation(Operation.Kind.valueOf(row.getString(9)), row.getLong(10)),
        row.getInt(11),
        new Range(
            row.getLong(12),
            row.getLong(13),
            row.getLong(14),
            row.getLong(15),
            row.getLong(16),
            row.getLong(17)),
        new Load(row.getBytes(18), row.getLong(19), row.getLong(20), row.getLong(21)),
        Problems.fromColumn(row.getBytes(22)),
        columns.remaining() == 0 ? null : Registration.Parked.read(columns));
  }
}
