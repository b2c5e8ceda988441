package io.sharedcapture.compare;

import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import java.util.List;
import java.util.stream.Stream;

/** A database on each server, whose tables named {@code t} are compared. */
final class Twins {
  private final ServerPair servers;
  private final String source;
  private final String target;

  Twins(ServerPair servers) {
    this.servers = servers;
    source = servers.source().createDatabase("original");
    target = servers.state().createDatabase("copy");
  }

  /** Returns an INSERT of the values for each n from 1 to a count. */
  static String numbers(String table, String values, int count) {
    return """
        INSERT INTO %s WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %s)
        SELECT %s FROM s"""
        .formatted(table, count, values);
  }

  static List<String> keys(List<Difference> differences) {
    return differences.stream().map(each -> each.kind() + " " + each.key().key()).toList();
  }

  void source(String... sql) {
    run(servers.source(), source, sql);
  }

  void target(String... sql) {
    run(servers.state(), target, sql);
  }

  void both(String... sql) {
    source(sql);
    target(sql);
  }

  TablePair pair() {
    return TablePair.of(source + ".t", target + ".t");
  }

  /** Small chunks put many keys on the borders of ranges. */
  TableComparer withoutCatchUp() {
    return TableComparer.between(servers.source().url(), servers.state().url()).withChunkRows(7);
  }

  TableComparer comparer() {
    return withoutCatchUp().withCatchUp(timeout -> {});
  }

  Comparison compare() {
    return comparer().compare(pair());
  }

  private static void run(MySqlServer server, String database, String... sql) {
    Stream<String> setUp =
        Stream.of(
            "USE " + database,
            "SET sql_mode = 'ALLOW_INVALID_DATES', cte_max_recursion_depth = 100000");
    server.execute(Stream.concat(setUp, Stream.of(sql)).toArray(String[]::new));
  }
}
