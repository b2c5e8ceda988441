package io.sharedcapture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.SubscriptionRequest;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartPlaceTest {
  private static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'S:1-5:7, \\nS:Tag:3'                 | S:1-5:7,S:tag:3
          /var/lib/mysql/binlog.000042 1570     | binlog.000042:1570
          mysql-bin.1000000:4 (GTIDs S:1-5)     | mysql-bin.1000000:4
          {"file":"b.01","pos":9,"event":2,"row":3,"transaction_id":null} | {"file":"b.01","pos":9,"gtids":"","event":2,"row":3,"server_id":0}
          {"file":"b.01","pos":9,"event":2,"server_id":7}                 | {"file":"b.01","pos":9,"gtids":"","event":3,"row":0,"server_id":7}
          {"offsets":[{"partition":{"server":"x"},"offset":{"pos": "9", "file": "b.01", "gtids": "S:1-5", "snapshot":"INITIAL","snapshot_completed":true}}]} | {"file":"b.01","pos":9,"gtids":"S:1-5","event":0,"row":0,"server_id":0}
          """)
  void aPlaceIsTakenAsPeopleHaveItAndKeptInOneForm(String given, String kept) {
    String text = start(given.replace("S:", SERVER.toUpperCase(Locale.ROOT) + ":"));

    assertThat(text).isEqualTo(kept.replace("S:", SERVER + ":")).isEqualTo(start(text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ~ ~                                                 | is not a GTID set
          S:5-1                                               | is not a GTID set
          S:0                                                 | is not a GTID set
          S:tag                                               | is not a GTID set
          S:1-5,                                              | is not a GTID set
          binlog.000042:-4                                    | is not a GTID set
          {"file":"b.01","pos":9,"ev                          | cut short
          {"lsn":9}                                           | not an offset
          {"connector":"mysql","file":"b.01","pos":9}         | source block
          {"file":"b.01","pos":9,"row":-1}                    | not a count
          {"file":"b.01","pos":9,"snapshot":true}             | middle of a snapshot
          [{"file":"b.01","pos":9},{"file":"b.01","pos":99}]  | several
          """)
  void anythingElseIsRefusedWithTheCause(String given, String cause) {
    assertThatThrownBy(() -> start(given.replace("S:", SERVER + ":")))
        .isInstanceOf(CaptureException.class)
        .hasMessageContaining(cause);
  }

  private static String start(String place) {
    return SubscriptionRequest.of("orders", "shop.orders")
        .startingAfter(place)
        .start()
        .orElseThrow();
  }
}
