package io.sharedcapture.core.internal.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class QueryEventTest {
  @Test
  void beginIsRecognizedWithinTheGivenLength() {
    byte[] begin = Events.body("shop", "BEGIN", 0, 0);
    byte[] other = Events.body("shop", "DO BEGIN", 0, 0);

    assertThat(StatementAnalyzer.isBegin(Arrays.copyOf(begin, 500), begin.length)).isTrue();
    assertThat(StatementAnalyzer.isBegin(other, other.length)).isFalse();
    for (int length = 0; length < begin.length; length++) {
      assertThat(StatementAnalyzer.isBegin(begin, length)).isFalse();
    }
  }

  @Test
  void aBodyThatEndsBeforeItsTextIsRefused() {
    byte[] body = Events.body("shop", "", 0, 0);
    for (int length = 0; length < body.length; length++) {
      int cut = length;
      assertThatThrownBy(() -> Events.parse(Arrays.copyOf(body, cut)))
          .isInstanceOf(MalformedBytesException.class);
    }
  }

  @Test
  void aStatusVariableOfALaterServerIsPassedOver() {
    byte[] body = Events.body("shop", "TRUNCATE \"stock\"", Events.ANSI_QUOTES, 0);
    body[13 + 30] = 99;

    assertThat(new Shop().summary(Events.parse(body))).isEqualTo("Truncated stock");
  }

  @Test
  void anEventPrintsNoSql() {
    assertThat(Events.query("SET PASSWORD = 'swordfish'")).hasToString("QueryEvent[26 bytes]");
  }
}
