package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Documents that are full of values which parsing would change. {@code -Djson.kib=8192} gives them
 * 8 MiB of text, and {@code -Djson.shape=wide} picks shapes by name.
 */
@ExtendWith(TestServers.class)
class LargeJsonIT {
  private static final int BYTES = Integer.getInteger("json.kib", 128) << 10;

  /** An aggregate over n = 1, 2, and so on, each of which adds about so many bytes of text. */
  private record Shape(String name, int bytesEach, String document) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Shape> shapes() {
    return Stream.of(
            new Shape(
                "polygon", 41, "JSON_OBJECT('p', JSON_ARRAYAGG(JSON_ARRAY(SIN(n), 52 + COS(n))))"),
            new Shape("unsigned", 3, "JSON_ARRAYAGG(CAST(n % 10 AS UNSIGNED))"),
            new Shape(
                "records",
                76,
                "JSON_ARRAYAGG(JSON_OBJECT('id', n, 'day', DATE(ts), 'sum', n / 8, 'note', 'a\"é'))"),
            new Shape("wide", 23, "JSON_OBJECTAGG(CONCAT('k', n), n / 8)"),
            new Shape("long keys", 12, "JSON_OBJECT(REPEAT('k', 60000), JSON_ARRAYAGG(n / 8))"),
            new Shape(
                "columns", 96, "JSON_ARRAYAGG(JSON_ARRAY(ts, bits, bytes, UNHEX(HEX(n % 9))))"),
            new Shape("deep", 20, nested("JSON_ARRAY(1.5, ", "JSON_ARRAYAGG(SIN(n))", 98)),
            new Shape(
                "chains", 900, "JSON_ARRAYAGG(" + nested("JSON_OBJECT('abc', ", "n / 8", 98) + ")"),
            new Shape("combs", 700, "JSON_ARRAYAGG(" + nested("JSON_ARRAY(1.5, ", "n", 98) + ")"))
        .filter(shape -> shape.name().matches(System.getProperty("json.shape", ".*")));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void aDocumentArrivesExactlyFromTheStreamAndFromALoad(Shape shape, ServerPair servers) {
    try (Mirror mirror = new Mirror(servers)) {
      mirror.source(
          "CREATE TABLE t (id INT PRIMARY KEY, doc JSON)",
          "CREATE TABLE typed (ts TIMESTAMP, bits BIT(3), bytes BLOB)",
          "INSERT INTO typed VALUES ('2020-01-02 03:04:05', 5, x'FF')");
      mirror.follow(mirror.sink(), "t");
      mirror.source(
          "SET cte_max_recursion_depth = 10000000",
          """
          INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %s)
          SELECT 1, %s FROM s, typed"""
              .formatted(BYTES / shape.bytesEach(), shape.document()));
      double streamed = seconds(() -> mirror.assertEqual("t"));
      double compared = seconds(() -> assertSameTypes(mirror));

      mirror.target("DELETE FROM t");
      mirror.capture.reload("t");
      double loaded = seconds(() -> mirror.assertEqual("t"));
      assertSameTypes(mirror);
      System.out.printf(
          "%s, %s bytes of text: stream %.1f s, load %.1f s, compare %.1f s%n",
          shape, mirror.read("SELECT LENGTH(doc) FROM $.t").get(0), streamed, loaded, compared);
    }
  }

  private static void assertSameTypes(Mirror mirror) {
    assertThat(
            TableComparer.between(mirror.servers.source().url(), mirror.servers.state().url())
                .compare(mirror.db + ".t", mirror.db + ".t")
                .verdict())
        .isEqualTo(Comparison.Verdict.EQUAL);
  }

  private static String nested(String opening, String innermost, int depth) {
    return opening.repeat(depth) + innermost + ")".repeat(depth);
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }
}
