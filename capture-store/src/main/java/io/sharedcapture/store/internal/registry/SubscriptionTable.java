package io.sharedcapture.store.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.bytes.ByteWriter;
import io.sharedcapture.store.internal.bytes.MalformedBytesException;
import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.registry.Registration.Load;
import io.sharedcapture.store.internal.registry.Registration.Operation;
import io.sharedcapture.store.internal.registry.Registration.Phase;
import io.sharedcapture.store.internal.registry.Registration.Range;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_subscription}. Each row carries a digest, checked on every read. */
public record SubscriptionTable(Sql sql, long capture) {
  private static final String COLUMNS =
      """
      id, name, source_database, source_table, chosen_columns, existing_rows, accepts_cascades,
      phase, operation, operation_id, generation, stream, start_frame, start_position, loaded_frame,
      stop_frame, stop_position, load_token, load_rows, load_estimate, load_began_at, problem, digest""";
  private static final String SELECT =
      "SELECT " + COLUMNS + " FROM capture_subscription WHERE capture = ?";

  /** A row as it was found; {@code registration} is null if it was altered. */
  public record Stored(long id, String name, long stream, @Nullable Registration registration) {}

  public List<Stored> stored() throws SQLException {
    return sql.list(SELECT + " ORDER BY name, generation", SubscriptionTable::stored, capture);
  }

  public List<Stored> stored(Collection<Long> ids) throws SQLException {
    return sql.listByIds(SELECT + " AND id IN :ids", ids, SubscriptionTable::stored, capture);
  }

  public List<Registration> all() throws SQLException {
    return sql.list(SELECT + " ORDER BY name, generation", SubscriptionTable::intact, capture);
  }

  public List<Registration> find(Collection<Long> ids) throws SQLException {
    return sql.listByIds(SELECT + " AND id IN :ids", ids, SubscriptionTable::intact, capture);
  }

  public List<Registration> onStreams(Collection<Long> streams) throws SQLException {
    return sql.listByIds(
        SELECT + " AND stream IN :ids", streams, SubscriptionTable::intact, capture);
  }

  public List<Registration> changedAfter(long version) throws SQLException {
    return sql.list(
        SELECT + " AND version > ? ORDER BY version", SubscriptionTable::intact, capture, version);
  }

  /** Returns, oldest first, the subscriptions of these names that are not dropped. */
  public List<Registration> named(Collection<String> names) throws SQLException {
    List<Registration> found = new ArrayList<>();
    for (List<String> part : Sql.parts(names)) {
      List<Object> values = new ArrayList<>(List.of(capture));
      values.addAll(part);
      String where =
          " AND name IN "
              + Sql.marks(part.size())
              + " AND phase <> 'DROPPED' ORDER BY name, generation";
      found.addAll(sql.list(SELECT + where, SubscriptionTable::intact, values.toArray()));
    }
    return found;
  }

  /** Returns the newest subscription of each of these names. */
  public Map<String, Registration> newest(Collection<String> names) throws SQLException {
    Map<String, Registration> newest = new HashMap<>();
    named(names).forEach(row -> newest.put(row.name(), row));
    return newest;
  }

  /** Writes whole rows. The caller holds the root's lock, and has read them under it. */
  public void save(Collection<Registration> registrations, long version) throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Registration registration : registrations) {
      List<@Nullable Object> values = values(registration);
      values.addAll(List.of(digest(values).bytes(), capture, version));
      rows.add(values.toArray());
    }
    sql.insert(
        "REPLACE INTO capture_subscription (" + COLUMNS + ", capture, version) VALUES :rows", rows);
  }

  public void delete(long id) throws SQLException {
    sql.update("DELETE FROM capture_subscription WHERE capture = ? AND id = ?", capture, id);
  }

  public void deleteAltered() throws SQLException {
    for (Stored row : stored()) {
      if (row.registration() == null) {
        delete(row.id());
      }
    }
  }

  private static List<@Nullable Object> values(Registration row) {
    SubscriptionRequest request = row.request();
    ByteWriter columns = new ByteWriter();
    columns.list(request.columns(), columns::text);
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
            row.getBoolean(7)),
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
        Problems.fromColumn(row.getBytes(22)));
  }
}
