package io.sharedcapture.core.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class HostingTest {
  @Test
  void anExpiryOfZeroMeansAtOnceOnAzureAndNeverElsewhere() {
    assertThat(Hosting.of("shop.mysql.database.azure.com", Map.of()).secondsKept(0)).isZero();
    assertThat(Hosting.of("db", Map.of("version", "8.0.40-azure")).secondsKept(0)).isZero();
    assertThat(Hosting.of("db", Map.of("version", "8.0.40")).secondsKept(0))
        .isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void eachServiceIsToldItsOwnWayToChangeASetting() {
    assertThat(Hosting.of("db", Map.of("basedir", "/rdsdbbin/mysql/")).howToSet("a", "1"))
        .isEqualTo("Set a to 1 in its parameter group.");
    assertThat(Hosting.of("db", Map.of("version", "8.0.37-google")).howToSet("a", "1"))
        .isEqualTo("Set a to 1 in its database flags.");
  }
}
