package io.sharedcapture.core.internal.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.schema.TableName;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TriggerGrantsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GRANT SELECT, TRIGGER ON *.* TO u                                   | false | true
          GRANT SELECT ON *.* TO u; GRANT `trigger`@`%` TO u                  | false | false
          GRANT ALL PRIVILEGES ON "my_shop".* TO u                            | false | true
          GRANT TRIGGER ON `my\\_s%`.* TO u                                   | false | true
          GRANT TRIGGER ON `my%`.* TO u                                       | true  | false
          GRANT TRIGGER ON `my%`.* TO u; GRANT SELECT ON `my_shop`.* TO u     | false | false
          GRANT TRIGGER ON *.* TO u; REVOKE TRIGGER ON `my_shop`.* FROM u     | true  | false
          GRANT SELECT (`a`), TRIGGER ON `my_shop`.`stock` TO u               | false | true
          GRANT TRIGGER ON `my_shop`.`price` TO u                             | false | false
          GRANT ALL ON PROCEDURE `my_shop`.`stock` TO u; GRANT PROXY ON ``@`` TO u | false | false
          """)
  void aListingShowsWhetherTriggersAreVisible(String lines, boolean partialRevokes, boolean sees) {
    TriggerGrants grants = new TriggerGrants(List.of(lines.split(";", -1)), partialRevokes, false);

    assertThat(grants.cover(new TableName("my_shop", "stock"))).isEqualTo(sees);
  }
}
