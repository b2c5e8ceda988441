package io.sharedcapture.testkit.matrix;

import java.util.List;

/** A copy of a database's rows, which is taken and restored while nothing writes to it. */
record Backup(Database database, String copy, List<String> tables) {
  static Backup of(Database database) {
    Backup backup =
        new Backup(database, database.server().createDatabase("backup"), database.tables());
    for (String table : backup.tables()) {
      database.execute(
          "CREATE TABLE %s.%s LIKE %2$s".formatted(backup.copy(), table),
          "INSERT INTO %s.%s SELECT * FROM %2$s".formatted(backup.copy(), table));
    }
    return backup;
  }

  void restore() {
    for (String table : tables) {
      database.execute(
          "DELETE FROM " + table, "INSERT INTO %2$s SELECT * FROM %s.%2$s".formatted(copy, table));
    }
    database.execute("DROP DATABASE " + copy);
  }
}
