package io.sharedcapture.cli;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Fresh databases on both servers, which the environment of each command names. */
final class Workshop {
  final ServerPair servers;
  final String shop;
  final String copies;
  final String store;
  final Map<String, String> environment = new HashMap<>();

  Workshop(ServerPair servers) {
    this.servers = servers;
    shop = servers.source().createDatabase("cli");
    copies = shop + "_copies";
    store = shop + "_store";
    environment.put("SHARED_CAPTURE_SOURCE", servers.source().url());
    environment.put("SHARED_CAPTURE_STATE", servers.state().url(store));
    environment.put("SHARED_CAPTURE_TARGET", servers.state().url(copies));
  }

  /** Starts a command line, in which {@code $} stands for the source's database. */
  Invocation run(String line) {
    return new Invocation(Map.copyOf(environment), false, arguments(line));
  }

  String[] arguments(String line) {
    return line.replace("$", shop).split(" ");
  }

  void source(String... sql) {
    servers.source().execute(in(shop, sql));
  }

  void target(String... sql) {
    servers.state().execute(in(copies, sql));
  }

  void awaitCopy(String table, int rows) {
    String count = "SELECT COUNT(*) FROM " + copies + "." + table;
    Await.until(count, () -> servers.state().value(count).equals(String.valueOf(rows)));
  }

  private static String[] in(String database, String... sql) {
    return Stream.concat(Stream.of("USE " + database), Stream.of(sql)).toArray(String[]::new);
  }
}
