package io.sharedcapture.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs a job as a user's cluster would: with Flink's jars, the one for its lib folder, and no
 * other.
 */
@ExtendWith(TestServers.class)
class LibJarIT {
  private static final Path JAR = Path.of("target", "shared-capture-flink.jar");
  private static final String PASSWORD = "s3cret-of-the-store";

  @Test
  void theJarHasNoDebeziumNoFlinkAndNoClassThatAJobMayBringItself() throws IOException {
    try (JarFile jar = new JarFile(JAR.toFile())) {
      assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
          .allMatch(name -> name.matches("(io/sharedcapture|com/github/luben/zstd)/.*"))
          .noneMatch(name -> name.startsWith("io/sharedcapture/core"));
    }
  }

  @Test
  @Tag("external")
  void theManualsSqlRunsOnItAndNoPlanLogOrSavepointHasThePassword(
      ServerPair servers, @TempDir Path folder) throws IOException {
    try (Bakery bakery = new Bakery(servers)) {
      bakery.sql(
          "CREATE TABLE orders (id BIGINT PRIMARY KEY, state VARCHAR(9), total DECIMAL(12, 2))",
          "INSERT INTO orders VALUES (1, 'paid', 1.25), (2, 'paid', 2)");
      bakery.state.execute(
          "CREATE USER " + bakery.storeDb + " IDENTIFIED BY '" + PASSWORD + "'",
          "GRANT SELECT, INSERT, UPDATE, DELETE ON " + bakery.storeDb + ".* TO " + bakery.storeDb);
      Path passwordFile = Files.writeString(folder.resolve("password"), PASSWORD + "\n");
      String script =
          Manual.blocks("sql")
              .get(0)
              .replaceFirst(
                  "jdbc:mysql://[^']*", bakery.state.url(bakery.storeDb).replace("?user=root", ""))
              .replace(
                  "'username' = 'flink'",
                  "'capture' = 'bakery', 'username' = '" + bakery.storeDb + "'")
              .replace("/run/secrets/capture", passwordFile.toString())
              .replace("shop.orders", bakery.db + ".orders");
      Path state = folder.resolve("state");
      List<String> options =
          List.of(
              "-cp",
              classPath(),
              "-Dorg.slf4j.simpleLogger.log.org.apache.flink=info",
              "-Dorg.slf4j.simpleLogger.log.io.sharedcapture=trace");

      try (ChildJvm job =
          ChildJvm.start(
              folder.resolve("log"), options, Script.class, script, state.toUri().toString())) {
        job.awaitLine("[paid, 3.25]", Await.PATIENCE.multipliedBy(2));
        job.send("stop");
        assertThat(job.awaitExit()).isZero();
        assertThat(job.output())
            .contains("TableSourceScan", "Subscription revenue")
            .doesNotContain(PASSWORD);
      }
      try (Stream<Path> files = Files.walk(state)) {
        assertThat(files.filter(Files::isRegularFile))
            .isNotEmpty()
            .allSatisfy(
                file ->
                    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                        .doesNotContain(PASSWORD));
      }
    }
  }

  private static String classPath() throws IOException {
    String tests = Script.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    Stream<String> flink =
        Stream.of(
                System.getProperty(
                        "surefire.test.class.path", System.getProperty("java.class.path"))
                    .split(File.pathSeparator))
            .filter(
                entry ->
                    entry.endsWith(".jar")
                        && !entry.matches(
                            ".*(sharedcapture|/capture-|mysql|Hikari|zstd|debezium|kafka).*"));
    return Stream.concat(Stream.of(tests, JAR.toRealPath().toString()), flink)
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Prints a script's plans and its query's results, and takes a savepoint when a line comes. */
  static final class Script {
    private Script() {}

    public static void main(String[] arguments) throws Exception {
      TableEnvironment tables =
          TableEnvironment.create(Configuration.fromMap(Map.of("parallelism.default", "1")));
      List<String> statements =
          Stream.of(arguments[0].split(";"))
              .map(String::strip)
              .filter(each -> !each.isEmpty())
              .toList();
      tables.getConfig().set("execution.checkpointing.interval", "200 ms");
      tables.executeSql(statements.get(statements.size() - 2));
      String query = statements.get(statements.size() - 1);
      System.out.println(tables.explainSql(query, ExplainDetail.JSON_EXECUTION_PLAN));
      TableResult result = tables.executeSql(query);
      new Thread(
              () ->
                  result
                      .collect()
                      .forEachRemaining(row -> System.out.println(row.toString().substring(2))))
          .start();
      System.in.read();
      result
          .getJobClient()
          .orElseThrow()
          .triggerSavepoint(arguments[1], SavepointFormatType.CANONICAL)
          .join();
      System.exit(0);
    }
  }
}
