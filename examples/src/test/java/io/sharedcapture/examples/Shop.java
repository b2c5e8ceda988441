package io.sharedcapture.examples;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;

/** The database that the examples speak of. */
final class Shop {
  static final Duration PATIENCE = Duration.ofSeconds(90);

  private Shop() {}

  /** Makes it anew with one order, and returns the URL of an empty store. */
  static String create(ServerPair servers) {
    servers
        .source()
        .execute(
            "DROP DATABASE IF EXISTS shop",
            "DROP DATABASE IF EXISTS " + CaptureStore.DEFAULT_DATABASE,
            "CREATE DATABASE shop",
            "CREATE TABLE shop.orders (id INT PRIMARY KEY, customer INT, amount DECIMAL(8, 2))",
            "CREATE TABLE shop.customers (id INT PRIMARY KEY, name VARCHAR(40), phone VARCHAR(20))",
            "INSERT INTO shop.orders VALUES (1, 7, 9.50)");
    return servers.state().url(servers.state().createDatabase("state"));
  }
}
