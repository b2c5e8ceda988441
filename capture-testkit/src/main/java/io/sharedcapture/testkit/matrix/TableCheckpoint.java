package io.sharedcapture.testkit.matrix;

import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;

/** A host's checkpoint code, for the cases that need some when the sink brings none. */
record TableCheckpoint(DataSource database) implements Checkpoint {
  @Override
  public Optional<Cursor> load(String subscription) throws SQLException {
    try (Connection connection = database.getConnection();
        Sql sql = new Sql(connection)) {
      sql.execute(
          "CREATE TABLE IF NOT EXISTS matrix_checkpoint (name VARCHAR(64) PRIMARY KEY, place TEXT)");
      return sql.first(
          "SELECT place FROM matrix_checkpoint WHERE name = ?",
          row -> new Cursor(row.getString(1)),
          subscription);
    }
  }

  @Override
  public void save(String subscription, Cursor cursor) throws SQLException {
    try (Connection connection = database.getConnection();
        Sql sql = new Sql(connection)) {
      sql.execute(
          "CREATE TABLE IF NOT EXISTS matrix_checkpoint (name VARCHAR(64) PRIMARY KEY, place TEXT)");
      if (sql.update(
              "UPDATE matrix_checkpoint SET place = ? WHERE name = ?", cursor.text(), subscription)
          == 0) {
        sql.update("INSERT INTO matrix_checkpoint VALUES (?, ?)", subscription, cursor.text());
      }
    }
  }
}
