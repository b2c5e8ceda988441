package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {
  private static final String URL = "jdbc:mysql://127.0.0.1/db?user=u&password=hunter2";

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
        "accept-gap"
      })
  void everyCommandIsListedAndHasHelp(String command) {
    assertThat(run("--help").exits(0).out()).contains("\n  " + command + " ", "Exit status:");
    assertThat(run(command, "--help").exits(0).out()).contains("--state=JDBC_URL");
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
          status --state hunter2                                      | not a MySQL JDBC URL
          status --state mysql://127.0.0.1/db?user=u;password=hunter2 | not a MySQL JDBC URL
          status --state mysql://127.0.0.1/db&password=hunter2        | not a MySQL JDBC URL
          status --state mysql://127.0.0.1:x/db?password=hunter2      | cannot be parsed
          verify --target mysql://127.0.0.1:x/db?password=hunter2     | cannot connect with the target's URL
          status --state mysql://127.0.0.1/db --state-password-file hunter2 | cannot be read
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
          """)
  void aMistakeIsExplainedWithoutQuotingAPassword(String line, String explanation) {
    Invocation run = run(line.replace("URL", URL).split(" ")).exits(2);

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

  private static Invocation run(String... arguments) {
    return new Invocation(Map.of(), false, arguments);
  }
}
