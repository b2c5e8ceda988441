package io.sharedcapture.testkit.matrix;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plays a {@link Scenario} on the source. */
final class OwnWrites implements Writes {
  private static final int SEVERAL = 5;
  private static final Set<String> IGNORED = Set.of("commit", "setAutoCommit", "close");

  private final Scenario scenario;
  private final Database source;
  private final List<String> tables;
  private int calls;

  OwnWrites(Scenario scenario, Database source) {
    this.scenario = scenario;
    this.source = source;
    source.execute(scenario.setUp);
    List<String> present = source.column("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'");
    this.tables =
        scenario.tables.isEmpty()
            ? present.stream().map(Scenario::plain).toList()
            : scenario.tables;
    if (tables.isEmpty()
        || !present.containsAll(tables)
        || !tables.containsAll(scenario.expectations.keySet())) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The scenario creates the tables %s in %s, subscribes %s, and has queries for %s."
              .formatted(present, source.name(), tables, scenario.expectations.keySet()),
          "Subscribe at least one table that it creates, and give queries only for those.");
    }
  }

  @Override
  public List<String> tables() {
    return tables;
  }

  @Override
  public List<String> written() {
    return tables;
  }

  @Override
  public void once() {
    commit(1);
  }

  @Override
  public void least() {
    commit(1);
  }

  @Override
  public void several() {
    commit(SEVERAL);
  }

  @Override
  public void everywhere() {
    for (int i = 0; i < SEVERAL; i++) {
      commit(1);
    }
  }

  @Override
  public void deleteUnlogged(String table) {
    String key =
        String.join(
            ", ",
            source.column(
                "SELECT CONCAT('`', REPLACE(column_name, '`', '``'), '`') FROM information_schema.columns"
                    + " WHERE table_schema = DATABASE() AND table_name = '"
                    + table
                    + "' AND column_key = 'PRI'"));
    String delete =
        "DELETE /*+ SET_VAR(foreign_key_checks = OFF) */ FROM "
            + new TableName(source.name(), table).quoted()
            + (key.isEmpty() ? "" : " ORDER BY " + key)
            + " LIMIT 1";
    source.servers().executeUnlogged(delete);
  }

  @Override
  public void truncate(String table) {
    source.execute(
        "SET foreign_key_checks = 0",
        "TRUNCATE TABLE " + TableName.quote(table),
        "SET foreign_key_checks = 1");
  }

  @Override
  public List<Map<String, @Nullable String>> expectedRows(String table) {
    return source.rows(
        scenario.expectations.getOrDefault(table, "SELECT * FROM " + TableName.quote(table)));
  }

  private void commit(int writes) {
    try (Connection connection = source.server().connect(source.name())) {
      connection.setAutoCommit(false);
      for (int i = 0; i < writes; i++) {
        scenario.writer.write(withoutCommits(connection), ++calls);
      }
      connection.commit();
    } catch (Exception e) {
      throw new IllegalStateException(
          "The scenario's write number " + calls + " failed: " + e.getMessage(), e);
    }
    source.servers().awaitApplied();
  }

  private static Connection withoutCommits(Connection connection) {
    return (Connection)
        Proxy.newProxyInstance(
            Connection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              try {
                return IGNORED.contains(method.getName())
                    ? null
                    : method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            });
  }
}
