package io.sharedcapture.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the projects that the invoker has built, each on the class path that Maven gave it. */
@Tag("external")
@ExtendWith(TestServers.class)
class OutsideProjectsIT {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final int EXIT_ON_SIGTERM = 143;

  @TempDir Path folder;

  @Test
  void theReadmesExampleRunsOnCaptureCoreAloneWithFewJarsAndNoLoggingBackEnd(ServerPair servers)
      throws Exception {
    assertThat(jarsOf("core-only"))
        .hasSizeLessThanOrEqualTo(36)
        .noneMatch(
            jar -> jar.matches(".*(jetty|jersey|jaxb|hk2|logback|log4j|slf4j-simple|micrometer).*"))
        .contains("slf4j-api-2.0.20.jar");

    Shop.create(servers);
    try (Program example = run("core-only", Quickstart.class, servers.source().url())) {
      example.awaitOutput("LOAD {id=1");
      servers.source().execute("DELETE FROM shop.orders");
      example.awaitOutput("DELETE {id=1");
      example.process().getOutputStream().close();
      example.awaitExit(0);

      assertThat(
              example
                  .output()
                  .lines()
                  .filter(line -> !line.startsWith("SLF4J") && !line.startsWith("WARNING: ")))
          .containsExactly(
              "LOAD {id=1, customer=7, amount=9.50}", "DELETE {id=1, customer=7, amount=9.50}");
    }
  }

  @Test
  void aConsumerRunsWithoutAnyDebeziumOrKafkaJar(ServerPair servers) throws Exception {
    assertThat(jarsOf("consumer-only"))
        .isNotEmpty()
        .noneMatch(jar -> jar.matches(".*(debezium|kafka|connect-|binlog).*"));

    String stateUrl = Shop.create(servers);
    try (CaptureStore store = CaptureStore.open(stateUrl, "shop");
        SharedCapture capture =
            SharedCapture.builder().source(servers.source().url()).store(store).start()) {
      capture.subscribe(SubscriptionRequest.of("order-audit", "shop.orders").changesOnly());
      try (Program consumer = run("consumer-only", PrintChanges.class, stateUrl)) {
        servers.source().execute("DELETE FROM shop.orders");
        consumer.awaitOutput("DELETE on shop.orders");
        capture.unsubscribe("order-audit");
        consumer.awaitExit(0);
      }
    }
  }

  @Test
  void aSinksOwnBuildReportsEachCaseOfTheMatrixUnderItsBareName() {
    String report = "TEST-io.sharedcapture.examples.search.SearchIndexMatrixIT.xml";

    assertThat(built("own-sink").resolve("failsafe-reports").resolve(report))
        .content()
        .contains("<testcase name=\"R08\" ", "<testcase name=\"R13\" ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"store", "source", "core"})
  void eachJarNamesItsModuleAndVersion(String module) throws IOException {
    String name =
        jarsOf("core-only").stream()
            .filter(jar -> jar.startsWith("capture-" + module))
            .findFirst()
            .orElseThrow();
    try (JarFile jar = new JarFile(built("core-only").resolve("dependency/" + name).toFile())) {
      Attributes manifest = jar.getManifest().getMainAttributes();

      assertThat(manifest.getValue("Automatic-Module-Name"))
          .isEqualTo("io.sharedcapture." + module);
      assertThat(name).endsWith("-" + manifest.getValue("Implementation-Version") + ".jar");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"spring-boot", "spring-boot-3"})
  void underSpringBootOneMethodGetsChangesAcrossAKillWithHealthMetersAndACleanShutdown(
      String project, ServerPair servers) throws Exception {
    Shop.create(servers);
    String[] command = {
      JAVA,
      "-XX:TieredStopAtLevel=1",
      "-jar",
      built(project).resolve(project + "-1.jar").toString(),
      "--server.address=127.0.0.1",
      "--server.port=0",
      "--spring.datasource.url=" + servers.source().url("shop")
    };
    try (Program killed = Program.start(folder, command)) {
      killed.awaitOutput("LOAD Order[id=1, customer=7, amount=9.50]");
    }
    servers.source().execute("INSERT INTO shop.orders VALUES (2, 7, 1)");

    try (Program application = Program.start(folder, command)) {
      application.awaitOutput("INSERT Order[id=2, customer=7, amount=1.00]");
      application.awaitOutput("Started ShopApplication");
      String port =
          Pattern.compile("started on port (\\d+)")
              .matcher(application.output())
              .results()
              .findFirst()
              .orElseThrow()
              .group(1);
      Await.until(
          "the load has ended",
          () -> get(port, "health/sharedCapture").contains("\"STREAMING\":1"));
      assertThat(get(port, "health")).contains("\"reader\":\"READING\"").doesNotContain("DOWN");
      assertThat(get(port, "metrics/shared.capture.subscriptions"))
          .contains("\"value\":1.0", "\"shop\"");

      application.process().destroy();

      application.awaitExit(EXIT_ON_SIGTERM);
      assertThat(application.output())
          .containsSubsequence("Graceful shutdown complete", "Capture shop is CLOSED")
          .doesNotContain(" ERROR ", " WARN ");
    }
  }

  @Test
  void theStartersJarDescribesItsProperties() throws IOException {
    String name =
        jarsOf("spring-boot").stream()
            .filter(jar -> jar.startsWith("capture-spring"))
            .findFirst()
            .orElseThrow();
    try (JarFile jar = new JarFile(built("spring-boot").resolve("dependency/" + name).toFile())) {
      assertThat(jar.getInputStream(jar.getEntry("META-INF/spring-configuration-metadata.json")))
          .asString(UTF_8)
          .contains(
              "\"sharedcapture.source.url\"",
              "\"sharedcapture.log-budget\"",
              "Most that the log may hold");
    }
  }

  private Program run(String project, Class<?> main, String... arguments) throws IOException {
    Path target = built(project);
    String classPath =
        target.resolve("classes")
            + File.pathSeparator
            + target.resolve("dependency")
            + File.separator
            + "*";
    return Program.start(
        folder,
        Stream.concat(Stream.of(JAVA, "-cp", classPath, main.getName()), Stream.of(arguments))
            .toArray(String[]::new));
  }

  private static List<String> jarsOf(String project) throws IOException {
    try (Stream<Path> jars = Files.list(built(project).resolve("dependency"))) {
      return jars.map(jar -> jar.getFileName().toString()).toList();
    }
  }

  private static Path built(String project) {
    return Path.of("target", "outside", project, "target").toAbsolutePath();
  }

  private static String get(String port, String endpoint) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + endpoint))
            .build();
    return HttpClient.newHttpClient()
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .join()
        .body();
  }
}
