package io.sharedcapture.testkit.statement;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes up tables with awkward values, and ALTERs of them, lossy and invalid ones included. */
record RandomAlters(Random random) {
  /** Types that are often changed into one another, and literals for rows and defaults. */
  private record Family(List<String> types, List<String> literals) {
    Family(String types, String literals) {
      this(List.of(types.split("\\|", -1)), List.of(literals.split("\\|", -1)));
    }
  }

  private static final Family NUMBERS =
      new Family(
          "TINYINT|BOOL|SMALLINT UNSIGNED|MEDIUMINT(4) ZEROFILL|INT(11)|INT UNSIGNED|BIGINT"
              + "|BIGINT UNSIGNED|DECIMAL|DEC(5,2)|NUMERIC(30,4)|DECIMAL(9,3) ZEROFILL|FLOAT"
              + "|FLOAT(30)|FLOAT(7,2)|DOUBLE|REAL|DOUBLE(12,3)|BIT(7)|BIT(20)|YEAR",
          "0|1|-1|'12'|127|1.5|'-0.25'|0.1|2020|TRUE|300|007|4000000000|b'101'|99.995|.50");
  private static final Family TEXTS =
      new Family(
          "CHAR(4)|CHAR(12) CHARSET latin1|VARCHAR(3)|VARCHAR(12)|VARCHAR(300)|NVARCHAR(20)"
              + "|VARCHAR(12) CHARSET latin1|VARCHAR(20) BINARY|VARCHAR(20) CHARSET ascii"
              + "|VARCHAR(40) COLLATE utf8mb4_general_ci|VARCHAR(30) CHARSET utf16|TINYTEXT|TEXT"
              + "|TEXT(70)|TEXT CHARSET latin1|MEDIUMTEXT|LONGTEXT CHARSET utf8",
          "''|'a'|'ab     '|'é€'|'it''s'|'a\\\\b\\n'|'🙂'|12|1.50|' x '|\"q\"|'a' 'b'|'NULL'|N'ü'");
  private static final Family BYTES =
      new Family(
          "BINARY(3)|BINARY(8)|VARBINARY(3)|VARBINARY(9)|TINYBLOB|BLOB|BLOB(70000)|LONGBLOB",
          "''|'a '|X'00ff'|0x610062|'é'|7|X'6100'");
  private static final Family TIMES =
      new Family(
          "DATE|DATETIME|DATETIME(3)|DATETIME(6)|TIMESTAMP|TIMESTAMP(3)|TIME|TIME(2)|TIME(6)",
          "0|'2020-02-03'|'2020-02-03 04:05:06.7'|'2020-00-15 00:00:00'|'-01:02:03.45'|'100:00:00'"
              + "|'2023-02-31'|'1999-12-31 23:59:59.999999'|NOW()");
  private static final Family LABELS =
      new Family(
          "ENUM('a','b')|ENUM('a','b ','é')|ENUM('b','a')|ENUM('a','b','1') CHARSET latin1"
              + "|ENUM('a','b','A')|SET('a','b')|SET('a','b','c''d')|SET('a','b','c','d','e','f','g','h','i')",
          "'a'|'B'|'b,a'|''|'é'|2|'1'");
  private static final List<Family> FAMILIES =
      List.of(NUMBERS, NUMBERS, TEXTS, TEXTS, BYTES, TIMES, LABELS);

  String[] freshTable() {
    List<Family> families = IntStream.range(0, 6).mapToObj(i -> pick(FAMILIES)).toList();
    List<String> sql =
        new ArrayList<>(List.of("SET sql_mode = 'ALLOW_INVALID_DATES'", "DROP TABLE IF EXISTS t"));
    sql.add(
        IntStream.range(0, families.size())
            .mapToObj(i -> "c" + i + " " + pick(families.get(i).types()))
            .collect(Collectors.joining(", ", "CREATE TABLE t (id INT PRIMARY KEY, ", ")")));
    for (int id = 0; id < 3; id++) {
      sql.add(
          families.stream()
              .map(family -> random.nextInt(8) == 0 ? "NULL" : pick(family.literals()))
              .collect(Collectors.joining(", ", "INSERT INTO t VALUES (" + id + ", ", ")")));
    }
    return sql.toArray(String[]::new);
  }

  String mode() {
    return "SET sql_mode = "
        + one("DEFAULT", "DEFAULT", "'STRICT_ALL_TABLES'", "''", "'REAL_AS_FLOAT,NO_ZERO_IN_DATE'")
        + ", old_alter_table = "
        + one("OFF", "OFF", "ON");
  }

  String alter(TableSchema table) {
    return IntStream.range(0, random.nextInt(4) == 0 ? 3 : 1)
            .mapToObj(i -> action(table))
            .collect(Collectors.joining(", ", "ALTER TABLE t ", ""))
        + one("", "", ", ALGORITHM = COPY");
  }

  private String action(TableSchema table) {
    Column column = pick(table.columns());
    String name = TableName.quote(column.name().toUpperCase(Locale.ROOT));
    String other = TableName.quote(pick(table.columns()).name());
    String fresh = "n" + random.nextInt(1000);
    String place = one("", "", " FIRST", " AFTER " + other);
    String parts = "(" + name + one("", "", " DESC", "(3)") + one("", ", " + other) + ")";
    String index =
        table.otherIndexes().isEmpty() ? Index.PRIMARY : pick(table.otherIndexes()).name();
    return switch (random.nextInt(20)) {
      case 0, 1, 2, 3 -> "ADD " + fresh + " " + definition(pick(FAMILIES)) + place;
      case 4, 5, 6, 7, 8 -> "MODIFY " + name + " " + definition(familyOf(column)) + place;
      case 9 -> "CHANGE " + name + " " + fresh + " " + definition(familyOf(column)) + place;
      case 10 -> "DROP " + name;
      case 11 -> "RENAME COLUMN " + name + " TO " + fresh;
      case 12 -> "RENAME COLUMN %1$s TO %2$s, RENAME COLUMN %2$s TO %1$s".formatted(name, other);
      case 13 -> "ALTER " + name + " SET DEFAULT " + pick(familyOf(column).literals());
      case 14 -> "ALTER " + name + one(" DROP DEFAULT", " SET INVISIBLE", " SET VISIBLE");
      case 15, 16 ->
          "ADD " + one("INDEX ", "UNIQUE ", "KEY " + fresh, "CONSTRAINT u UNIQUE") + parts;
      case 17 -> one("DROP INDEX `%s`", "RENAME KEY `%s` TO " + fresh).formatted(index);
      case 18 -> "DROP PRIMARY KEY, ADD " + one("PRIMARY KEY ", "UNIQUE ") + parts;
      default ->
          one("CONVERT TO CHARACTER SET ", "DEFAULT CHARSET = ")
              + one("latin1", "utf8mb4", "utf8", "utf8mb4 COLLATE utf8mb4_bin");
    };
  }

  private String definition(Family family) {
    return pick(family.types())
        + one("", "", " NULL", " NOT NULL")
        + one("", "", " DEFAULT " + pick(family.literals()))
        + one("", "", "", "", "", " COMMENT 'x'", " UNIQUE");
  }

  private Family familyOf(Column column) {
    if (random.nextInt(12) == 0) {
      return pick(FAMILIES);
    }
    return switch (column.type()) {
      case ENUM, SET -> LABELS;
      case DATE, TIME, DATETIME, TIMESTAMP -> TIMES;
      default -> column.type().isText() ? TEXTS : column.type().isBinary() ? BYTES : NUMBERS;
    };
  }

  private String one(String... choices) {
    return pick(List.of(choices));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
