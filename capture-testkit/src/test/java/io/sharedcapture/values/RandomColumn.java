package io.sharedcapture.values;

import io.sharedcapture.values.internal.row.MySqlCharset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random column type, and SQL for random values of it, for a session in a lenient SQL mode. */
public record RandomColumn(String type, Supplier<String> value) {
  public static final int KEY_KINDS = 14;

  private static final String TEXT = "aAbB zZ09'\"\\,?éÉßñ€жЖΩאก山水あｱ한🙂\t\n";
  private static final List<String> LABELS =
      List.of(
          "'b'",
          "'a'",
          "'1'",
          "'0'",
          "'3'",
          "'it''s'",
          "'x\\\\y'",
          "'crème'",
          "'辣'",
          "'?'",
          "'🙂'",
          "'😀'",
          "' lead'",
          "'n\\nl'",
          "'{fn}'");

  public static int kinds(boolean vectors) {
    return vectors ? 19 : 18;
  }

  /** The first {@link #KEY_KINDS} kinds can be part of a key. */
  public static RandomColumn of(int kind, Random random) {
    int scale = random.nextInt(7);
    return switch (kind) {
      case 0 -> integer(random);
      case 1 -> decimal(random);
      case 2 ->
          new RandomColumn(
              pick(
                  random,
                  "FLOAT",
                  "DOUBLE",
                  "FLOAT(10,2)",
                  "DOUBLE(12,4)",
                  "DOUBLE ZEROFILL",
                  "FLOAT UNSIGNED"),
              () -> real(random));
      case 3 -> {
        int bits = random.nextBoolean() ? 64 : 1 + random.nextInt(64);
        yield new RandomColumn(
            "BIT(" + bits + ")", () -> Long.toUnsignedString(random.nextLong() >>> (64 - bits)));
      }
      case 4 ->
          new RandomColumn(
              "YEAR", () -> pick(random, "0", "1901", "2155", "" + (1901 + random.nextInt(255))));
      case 5 -> new RandomColumn("DATE", () -> "'" + date(random) + "'");
      case 6 ->
          new RandomColumn(
              "DATETIME(" + scale + ")",
              () ->
                  pick(
                      random,
                      "0",
                      "'" + date(random) + " " + time(random, 24, scale) + "'",
                      "'" + date(random) + "'"));
      case 7 ->
          new RandomColumn(
              "TIMESTAMP(" + scale + ")",
              () ->
                  pick(
                      random,
                      "0",
                      "FROM_UNIXTIME(1)",
                      "FROM_UNIXTIME(2147483647)",
                      "FROM_UNIXTIME("
                          + random.nextInt(Integer.MAX_VALUE)
                          + "."
                          + digits(random, 6)
                          + ")"));
      case 8 ->
          new RandomColumn(
              "TIME(" + scale + ")",
              () ->
                  "'"
                      + pick(random, "", "-")
                      + pick(
                          random,
                          "838:59:59",
                          "00:00:00." + digits(random, 6),
                          time(random, 839, scale),
                          time(random, 24, 0))
                      + "'");
      case 9 -> text(random, pick(random, "CHAR(12)", "CHAR(100)", "VARCHAR(12)", "VARCHAR(100)"));
      case 10 ->
          new RandomColumn(
              pick(random, "BINARY(6)", "VARBINARY(6)", "VARBINARY(300)", "BINARY(255)"),
              () -> bytes(random, 6));
      case 11, 12 -> members(random, kind == 11);
      case 13 ->
          new RandomColumn(
              pick(random, "CHAR", "VARCHAR")
                  + "(12) COLLATE "
                  + pick(
                      random,
                      "utf8mb4_0900_ai_ci",
                      "utf8mb4_general_ci",
                      "utf8mb4_bin",
                      "utf8mb4_0900_as_cs",
                      "utf8mb4_sv_0900_ai_ci",
                      "latin1_german2_ci",
                      "utf8mb3_unicode_ci"),
              () -> characters(random));
      case 14 -> text(random, pick(random, "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT"));
      case 15 ->
          new RandomColumn(
              pick(random, "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB"), () -> bytes(random, 255));
      case 16 ->
          new RandomColumn(
              "JSON", () -> "JSON_EXTRACT(JSON_ARRAY(" + json(random, 0) + "), '$[0]')");
      case 17 -> {
        String srid = pick(random, "0", "4326", "3857");
        yield new RandomColumn(
            pick(random, "GEOMETRY", "POINT", "POINT SRID " + srid),
            () -> "ST_GeomFromText('POINT(" + random.nextDouble() * 80 + " 13.4)', " + srid + ")");
      }
      default ->
          new RandomColumn(
              "VECTOR(3)",
              () ->
                  "STRING_TO_VECTOR('["
                      + random.nextFloat()
                      + pick(random, "", ",-9.5,1e-7")
                      + "]')");
    };
  }

  static String hex(byte[] bytes) {
    return "x'" + HexFormat.of().formatHex(bytes) + "'";
  }

  private static RandomColumn integer(Random random) {
    return new RandomColumn(
        pick(random, "TINYINT", "TINYINT(1)", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "BIGINT")
            + pick(random, "", "", " UNSIGNED", " ZEROFILL"),
        () ->
            pick(
                random,
                "-9223372036854775808",
                "18446744073709551615",
                Long.toUnsignedString(random.nextLong()),
                "" + (random.nextLong() >> random.nextInt(64)),
                "" + (random.nextInt(200) - 100)));
  }

  private static RandomColumn decimal(Random random) {
    int precision = 1 + random.nextInt(random.nextBoolean() ? 65 : 20);
    int scale = random.nextInt(Math.min(precision, 30) + 1);
    return new RandomColumn(
        "DECIMAL(" + precision + "," + scale + ")" + pick(random, "", "", "", " ZEROFILL"),
        () ->
            pick(random, "0", "-0")
                + digits(random, random.nextInt(precision - scale + 1))
                + "."
                + digits(random, random.nextInt(scale + 1)));
  }

  private static String real(Random random) {
    double any = Double.longBitsToDouble(random.nextLong() & ~(1L << 52));
    return "CAST('"
        + pick(
            random,
            "-0.0",
            "16777215",
            "5e-324",
            "1.7976931348623157e308",
            "" + any,
            "" + random.nextFloat(),
            "" + random.nextGaussian() * Math.pow(10, random.nextInt(40) - 20),
            "" + random.nextInt(100_000) / 100.0)
        + "' AS DOUBLE)";
  }

  private static RandomColumn text(Random random, String type) {
    MySqlCharset charset = MySqlCharset.values()[random.nextInt(MySqlCharset.values().length)];
    boolean anyBytes = charset.maxBytesPerCharacter() == 1 && charset != MySqlCharset.ASCII;
    return new RandomColumn(
        type + " CHARACTER SET " + charset.sqlName(),
        () -> anyBytes && random.nextBoolean() ? bytes(random, 12) : characters(random));
  }

  private static RandomColumn members(Random random, boolean single) {
    List<String> labels = new ArrayList<>(LABELS);
    Collections.shuffle(labels, random);
    int count =
        random.nextInt(4) > 0 ? 1 + random.nextInt(10) : single ? 300 : 64 - 25 * random.nextInt(3);
    IntStream.range(labels.size(), count).forEach(i -> labels.add("'m" + i + "'"));
    String collation = pick(random, "utf8mb4_bin", "utf16_bin", "gb18030_bin");
    return new RandomColumn(
        (single ? "ENUM(" : "SET(")
            + String.join(",", labels.subList(0, count))
            + ") COLLATE "
            + collation,
        () ->
            single
                ? "" + random.nextInt(count + 1)
                : Long.toUnsignedString(random.nextLong() >>> (64 - count)));
  }

  private static String json(Random random, int depth) {
    return switch (random.nextInt(depth < 3 ? 12 : 8)) {
      case 0 -> pick(random, "TRUE", "FALSE", "CAST('null' AS JSON)");
      case 1 ->
          "CAST("
              + (random.nextLong() >> random.nextInt(64))
              + pick(random, " AS SIGNED)", " AS UNSIGNED)");
      case 2, 3 -> real(random);
      case 4 ->
          "CAST("
              + pick(random, "1", "-7", "0")
              + digits(random, random.nextInt(25))
              + "."
              + digits(random, 2)
              + " AS DECIMAL(40,"
              + random.nextInt(5)
              + "))";
      case 5 ->
          pick(
              random,
              "CAST('" + date(random) + "' AS DATE)",
              "CAST('-" + time(random, 800, 6) + "' AS TIME(6))",
              "CAST('2001-02-03 " + time(random, 24, 3) + "' AS DATETIME(3))");
      case 6 ->
          pick(
              random,
              bytes(random, 130),
              "CONCAT(CHAR("
                  + random.nextInt(128)
                  + " USING utf8mb4), REPEAT('é', "
                  + (random.nextInt(8) == 0 ? 40_000 : 70)
                  + "))");
      case 7 -> characters(random);
      case 8, 9 -> "JSON_ARRAY(" + several(random, () -> json(random, depth + 1)) + ")";
      default ->
          "JSON_OBJECT("
              + several(random, () -> characters(random) + "," + json(random, depth + 1))
              + ")";
    };
  }

  private static String several(Random random, Supplier<String> item) {
    return Stream.generate(item).limit(random.nextInt(5)).collect(Collectors.joining(","));
  }

  private static String characters(Random random) {
    int[] all = TEXT.codePoints().toArray();
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(7), 0, all.length).forEach(i -> text.appendCodePoint(all[i]));
    return "'" + text.toString().replace("\\", "\\\\").replace("'", "''") + "'";
  }

  private static String bytes(Random random, int most) {
    byte[] bytes = new byte[random.nextInt(most + 1)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextBoolean() ? random.nextInt(256) : 32 * random.nextInt(2));
    }
    return hex(bytes);
  }

  private static String date(Random random) {
    return pick(
        random,
        "0000-00-00",
        "2023-02-31",
        "1582-10-09",
        "9999-12-31",
        String.format(
            Locale.ROOT,
            "%04d-%02d-%02d",
            random.nextInt(2100),
            random.nextInt(13),
            random.nextInt(32)),
        String.format(
            Locale.ROOT,
            "%04d-%02d-%02d",
            1900 + random.nextInt(200),
            1 + random.nextInt(12),
            1 + random.nextInt(28)));
  }

  private static String time(Random random, int hours, int scale) {
    return String.format(
        Locale.ROOT,
        "%02d:%02d:%02d.%s0",
        random.nextInt(hours),
        random.nextInt(60),
        random.nextInt(60),
        digits(random, scale));
  }

  private static String digits(Random random, int count) {
    return random.ints(count, 0, 10).mapToObj(Integer::toString).collect(Collectors.joining());
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
