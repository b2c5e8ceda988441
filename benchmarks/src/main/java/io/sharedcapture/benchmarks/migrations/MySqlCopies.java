package io.sharedcapture.benchmarks.migrations;

import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Copies in MySQL, which must have their sources' very definitions and bytes. */
record MySqlCopies(String url, Application observer) implements Copies {

  static MySqlCopies create(MySqlServer server, String database) {
    server.execute("CREATE DATABASE " + database);
    return new MySqlCopies(server.url(database), new Application(server, database));
  }

  @Override
  public List<String> expected(Table source) {
    return Stream.concat(source.contents().stream(), source.indexesForACopy().stream()).toList();
  }

  @Override
  public List<String> found(Table source) {
    Table copy = new Table(observer, source.database(), source.name());
    return Stream.concat(copy.contents().stream(), copy.indexes().stream()).toList();
  }

  @Override
  public long alters() {
    return Long.parseLong(
        observer.query("SHOW GLOBAL STATUS LIKE 'Com_alter_table'").get(0).get(1));
  }

  @Override
  public void rest() {
    observer.attempt("DO SLEEP(0.1)");
  }

  @Override
  public void close() throws SQLException {
    observer.close();
  }
}
