package io.sharedcapture.sink;

import java.util.Random;

/** Statements on a table {@code (k, u, n)}, named by {@code %s}, whose few keys often collide. */
final class RandomChanges {
  private RandomChanges() {}

  static String next(Random random) {
    String where = " WHERE k = " + key(random);
    int unique = random.nextInt(30);
    return switch (random.nextInt(7)) {
      case 0, 1 -> "INSERT IGNORE INTO %s VALUES (" + key(random) + ", " + unique + ", 0)";
      case 2 -> "DELETE FROM %s" + where;
      case 3 -> "UPDATE IGNORE %s SET k = " + key(random) + where;
      case 4 -> "UPDATE IGNORE %s SET u = " + unique + where;
      case 5 -> "UPDATE %s SET k = IF(BINARY k = UPPER(k), LOWER(k), UPPER(k))" + where;
      default -> "UPDATE %s SET n = 1 - n" + where;
    };
  }

  private static String key(Random random) {
    return "'" + "aAbBeéÉz".charAt(random.nextInt(8)) + random.nextInt(5) + "'";
  }
}
