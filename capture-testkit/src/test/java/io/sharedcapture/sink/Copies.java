package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.PostgresServer;
import java.util.List;

/** A mirror's target database, on either make of server. */
final class Copies {
  enum Make {
    MYSQL,
    POSTGRES
  }

  private final Mirror mirror;
  private final PostgresServer postgres;
  private final String database;

  Copies(Mirror mirror, PostgresServer postgres) {
    this(Make.POSTGRES, mirror, postgres);
  }

  Copies(Make make, Mirror mirror, PostgresServer postgres) {
    this.mirror = mirror;
    this.postgres = make == Make.POSTGRES ? postgres : null;
    database = make == Make.POSTGRES ? postgres.createDatabase("copy") : mirror.db;
  }

  String url() {
    return postgres == null ? mirror.servers.state().url(database) : postgres.url(database);
  }

  TableSink<?> sink() {
    return postgres == null ? mirror.sink() : postgresSink();
  }

  PostgresTableSink postgresSink() {
    return PostgresTableSink.into(mirror.pool(url()));
  }

  void run(String... sql) {
    if (postgres == null) {
      mirror.target(sql);
    } else {
      postgres.execute(database, sql);
    }
  }

  /** Returns a query's rows, where {@code $} stands for the database or schema. */
  List<String> read(String query) {
    return postgres == null
        ? mirror.read(query)
        : lines(postgres.query(database, query.replace("$.", "public.")));
  }

  List<String> columns(String table) {
    return read(
        "SELECT column_name FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s' ORDER BY ordinal_position"
            .formatted(postgres == null ? database : "public", table));
  }

  /**
   * Asserts that the tables stream, and print alike on both sides. It suits numbers, text and
   * dates.
   */
  void assertEqual(String... tables) {
    mirror.settle();
    for (String table : tables) {
      assertThat(mirror.status(table).problem()).isEmpty();
      String query =
          "SELECT " + String.join(",", sourceColumns(mirror.db, table)) + " FROM $." + table;
      assertThat(read(query)).as(table).containsExactlyInAnyOrderElementsOf(inSource(query));
    }
  }

  List<String> inSource(String query) {
    return lines(mirror.servers.source().query(query.replace("$.", mirror.db + ".")));
  }

  List<String> sourceColumns(String inDatabase, String table) {
    return inSource(
        "SELECT column_name FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s' ORDER BY ordinal_position"
            .formatted(inDatabase, table));
  }

  private static List<String> lines(List<List<String>> rows) {
    return rows.stream().map(row -> String.join(" ", row)).toList();
  }
}
