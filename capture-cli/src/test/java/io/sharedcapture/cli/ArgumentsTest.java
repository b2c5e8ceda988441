package io.sharedcapture.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.testkit.internal.Loopback;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.net.ServerSocket;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {
  private static final String URL = "jdbc:mysql://HOST/db?user=u&password=hunter2";

  /** Takes connections into its backlog, and never says a word. */
  private ServerSocket silent;

  @BeforeEach
  void listen() throws IOException {
    silent = new ServerSocket(0, 10, Loopback.port(0).getAddress());
  }

  @AfterEach
  void close() throws IOException {
    silent.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mirror",
        "compare",
        "verify",
        "check",
        "status",
        "tail",
        "subscribe",
        "unsubscribe",
        "reload",
        "drop",
        "resume",
        "rewind",
        "skip",
        "accept-gap",
        "captures",
        "remove"
      })
  void everyCommandIsListedAndHasHelp(String command) {
    assertThat(run("--help").exits(0).out()).contains("\n  " + command + " ", "Exit status:");
    assertThat(run(command, "--help").exits(0).out()).contains("--state=JDBC_URL");
    assertThat(run("help", command).exits(0).out()).contains(" " + command + " [OPTIONS]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          URL                                                         | There is no such command
          staus                                                       | Did you mean status?
          status URL                                                  | Argument 2 is not expected
          status --stat=URL                                           | There is no option --stat.
          status --password hunter2                                   | There is no option --password.
          status -phunter2                                            | Argument 2 is not expected
          status -hunter2                                             | is not expected
          status --json=URL                                           | The value of --json is not valid
          status --capture --state=URL                                | Missing: --capture NAME
          status --state URL --state URL                              | given more than once
          status --state hunter2                                      | cannot be parsed
          status --state mysql://HOST/db?user=u;password=hunter2      | password inside another setting
          verify --target mysql://HOST/db&password=hunter2            | password inside another setting
          verify --target mysql://HOST/db?user=u;pwd=hunter2          | password inside another setting
          verify --target mysql://HOSTx/db?password=hunter2           | cannot be parsed
          verify --target URL&sslMode=hunter2                         | Use one of: DISABLED, PREFERRED
          status --state mysql://HOST/db --state-password-file hunter2 | cannot be read
          status --state URL --state-password-file hunter2            | Leave one out
          mirror --table a.t --load-rate 0                            | not a whole number above 0
          mirror --table a.t --log-budget hunter2                     | It is not a size
          status                                                      | set SHARED_CAPTURE_STATE
          subscribe URL shop.orders                                   | looks like a JDBC URL
          mirror --table URL                                          | looks like a JDBC URL
          mirror --table orders                                       | names no database
          mirror                                                      | Missing: --table DB.TABLE
          mirror --table a.t --table b.t                              | would have the same copy
          mirror --table a.t --changes-only                           | Add --initialized-target
          skip name hunter2 --note why                                | The value of VERSION is not valid
          reload name --timeout hunter2                               | It is not a duration
          tail name --consume --from-now                              | Give one at most
          tail name --format avro                                     | Give json or debezium
          tail name --allow-inexact                                   | Add --format debezium
          """)
  void aMistakeIsExplainedWithoutQuotingAPassword(String line, String explanation) {
    Invocation run = run(withHost(line.replace("URL", URL)).split(" ")).exits(2);

    assertThat(run.err()).contains(explanation).doesNotContain("unter2", "\tat ");
    assertThat(run.out()).isEmpty();
  }

  @Test
  void withoutACommandTheHelpIsAnError() {
    assertThat(run().exits(2).err()).startsWith("Usage:");
  }

  @Test
  void passwordsInForeignMessagesAreMasked() {
    assertThat(Passwords.mask("bad URL " + URL + " or mysql://u:hunter2@host/db"))
        .doesNotContain("hunter2")
        .contains("user=u", "@host/db");
  }

  @Test
  void aBadUrlInTheEnvironmentIsToldByItsVariable() {
    Invocation run = new Invocation(Map.of("SHARED_CAPTURE_STATE", "hunter2"), false, "status");

    assertThat(run.exits(2).err()).contains("SHARED_CAPTURE_STATE").doesNotContain("hunter2");
  }

  @Test
  void aTargetThatAcceptsAndSaysNothingIsGivenUpOn() {
    run("verify", "--target", withHost(URL) + "&connectTimeout=200")
        .exits(4)
        .prints("[TARGET_UNAVAILABLE]");
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    StringWriter err = new StringWriter();
    PrintWriter out = new PrintWriter(closed, true, UTF_8);

    assertThat(
            Commands.run(
                new Console(Reader.nullReader(), out, new PrintWriter(err), Map.of(), false),
                "--version"))
        .isEqualTo(74);
    assertThat(err.toString()).contains("incomplete");
  }

  @Test
  void tablesAreListedWithCommasThatANameMayHoldToo() {
    TableOptions tables = new TableOptions();
    tables.typed = List.of("a.t, b.t,", "a.t", "`c,d`.`e.f`,g,h.i", "j.k,l");

    assertThat(tables.names())
        .extracting(TableName::quoted)
        .containsExactly("`a`.`t`", "`b`.`t`", "`c,d`.`e.f`", "`g,h`.`i`", "`j`.`k,l`");
  }

  @Test
  void countsSizesAndTimesAreReadAsPeopleWriteThem() {
    assertThat(Amounts.count("1,200,000")).isEqualTo(1_200_000);
    assertThat(List.of("4096", "4G", "4 GiB", "4gb"))
        .extracting(Amounts::bytes)
        .containsOnly(4L << 30);
    assertThat(List.of("2025-06-01T12:00:00Z", "2025-06-01 14:00 +02:00"))
        .extracting(Times::instant)
        .containsOnly(Instant.parse("2025-06-01T12:00:00Z"));
    assertThat(List.of("2025-06-01", "2025-06-01 00:00:00"))
        .extracting(Times::instant)
        .containsOnly(LocalDate.of(2025, 6, 1).atStartOfDay(ZoneId.systemDefault()).toInstant());
  }

  private String withHost(String text) {
    return text.replace("HOST", Loopback.HOST + ":" + silent.getLocalPort());
  }

  private static Invocation run(String... arguments) {
    return new Invocation(Map.of(), false, arguments);
  }
}
