package io.sharedcapture.testkit.matrix;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that one case sets up: three databases, a proxy before each, and the child JVMs. */
final class Stage implements AutoCloseable {
  static final String CAPTURE = "matrix";

  private static final String OTHER_CONNECTIONS =
      "SELECT command FROM performance_schema.processlist WHERE user = 'root' AND id <> CONNECTION_ID()";

  private final Database source;
  private final Database store;
  private final Database target;
  private final @Nullable PostgresTarget postgres;
  private final FaultProxy sourceProxy;
  private final FaultProxy storeProxy;
  private final FaultProxy targetProxy;
  private final List<App> apps = new ArrayList<>();
  private final List<MySqlServer> extraServers = new ArrayList<>();
  private @Nullable CaptureStore captureStore;

  /** With a PostgreSQL server, the sink writes there, and the target on MySQL stays empty. */
  Stage(
      Database source,
      MySqlServer storeServer,
      MySqlServer stateServer,
      @Nullable PostgresServer postgresServer) {
    this.source = source;
    postgres =
        postgresServer == null
            ? null
            : new PostgresTarget(postgresServer, postgresServer.createDatabase("target"));
    store = new Database(storeServer, "store");
    target = new Database(stateServer, "target");
    sourceProxy = FaultProxy.to(source.servers().captured());
    storeProxy = FaultProxy.to(storeServer);
    targetProxy =
        postgresServer == null ? FaultProxy.to(stateServer) : FaultProxy.to(postgresServer);
  }

  Database source() {
    return source;
  }

  /** Returns the server whose binlog is read. */
  MySqlServer captured() {
    return source.servers().captured();
  }

  boolean hasStoreOnSource() {
    return store.server().equals(source.server());
  }

  /** Moves the application and the addresses to a replica. A store on the source moves with it. */
  void promote(MySqlServer replica) {
    if (hasStoreOnSource()) {
      store.moveTo(replica);
      storeProxy.pointAt(replica);
      closeOperator();
    }
    source.moveTo(replica);
    sourceProxy.pointAt(replica);
  }

  Database store() {
    return store;
  }

  Database target() {
    return target;
  }

  String targetName() {
    return postgres == null ? target.name() : postgres.name();
  }

  /** Returns the way to the sink's database, past its proxy. */
  String targetUrl() {
    return postgres == null ? target.url() : postgres.url();
  }

  List<String> dumpTarget() {
    return postgres == null ? target.dump() : postgres.dump();
  }

  FaultProxy sourceProxy() {
    return sourceProxy;
  }

  FaultProxy storeProxy() {
    return storeProxy;
  }

  FaultProxy targetProxy() {
    return targetProxy;
  }

  /** Returns the store as an operator's process would open it. */
  CaptureStore operator() {
    if (captureStore == null) {
      captureStore = CaptureStore.open(store.url(), CAPTURE);
    }
    return captureStore;
  }

  /** Returns the children in the order of their starts. */
  List<App> apps() {
    return List.copyOf(apps);
  }

  void add(App app) {
    apps.add(app);
  }

  MySqlServer startServer() {
    MySqlServer server = MySqlServer.start();
    extraServers.add(server);
    return server;
  }

  List<Fault> faults() {
    return proxies().flatMap(proxy -> proxy.faults().stream()).toList();
  }

  /** Ends everything, and fails if a server still shows a connection or a transaction. */
  void requireNothingLeft() {
    disconnect();
    apps.forEach(app -> assertFalse(app.isAlive(), "A child JVM is left"));
    if (postgres != null) {
      postgres.requireNothingLeft();
    }
    for (Database database : List.of(target, store, source)) {
      // A server notices that a binlog client has gone only when it has something to send.
      database.execute(
          "DROP DATABASE " + TableName.quote(database.name()), "DROP DATABASE IF EXISTS nothing");
      database.close();
    }
    if (source.servers().isReplica()) {
      String own = "SELECT LOCATE(@@server_uuid, @@global.gtid_executed)";
      assertEquals("0", captured().value(own), "The replica has a GTID of its own");
    }
    for (MySqlServer server : List.of(captured(), store.server(), target.server())) {
      Await.until(
          server + " has no connection left", () -> server.query(OTHER_CONNECTIONS).isEmpty());
      assertEquals(
          List.of(),
          server.query(
              "SELECT trx_id FROM information_schema.innodb_trx WHERE trx_mysql_thread_id <> 0"),
          "Transactions left on " + server);
    }
  }

  @Override
  public void close() {
    disconnect();
    List.of(source, store, target).forEach(Database::close);
    extraServers.forEach(MySqlServer::close);
  }

  private void disconnect() {
    apps.forEach(App::close);
    proxies().forEach(FaultProxy::close);
    closeOperator();
  }

  private void closeOperator() {
    if (captureStore != null) {
      captureStore.close();
      captureStore = null;
    }
  }

  private Stream<FaultProxy> proxies() {
    return Stream.of(sourceProxy, storeProxy, targetProxy);
  }
}
