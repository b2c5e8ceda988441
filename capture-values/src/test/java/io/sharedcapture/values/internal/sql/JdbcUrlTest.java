package io.sharedcapture.values.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcUrlTest {
  @Test
  void aPropertyInAnotherLetterCaseStillReachesTheDriver() {
    assertThat(JdbcUrl.parse("mysql://db/shop?sslmode=VERIFY_CA").properties())
        .containsEntry("sslMode", "VERIFY_CA");
  }

  @Test
  void aBadValueIsAnArgumentErrorThatListsTheValidOnes() {
    assertThatThrownBy(() -> JdbcUrl.parse("mysql://db/shop?sslMode=s3cret"))
        .hasMessageContainingAll("sslMode", "VERIFY_CA, VERIFY_IDENTITY", "[INVALID_ARGUMENT]")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aUrlIsTakenApartAndItsTextShowsNoPassword() {
    JdbcUrl url = JdbcUrl.parse(" MySQL://db:3307/shop?user=app&password=a%26password%3Db ");

    assertThat(url.database()).isEqualTo("shop");
    assertThat(url.setting("password")).isEqualTo("a&password=b");
    assertThat(url).hasToString("db:3307");
    assertThat(url.address()).isEqualTo("jdbc:mysql://db:3307/");
  }

  @Test
  void aConnectionHasTimeoutsAndNeverReconnectsByItself() {
    JdbcUrl url = JdbcUrl.parse("jdbc:mysql://db/shop?autoReconnect=true&connectTimeout=7");

    assertThat(url.properties())
        .containsEntry("autoReconnect", "false")
        .containsEntry("connectTimeout", "7")
        .containsEntry("socketTimeout", "20000");
  }

  @ParameterizedTest(name = "refused without a trace of the password: {0}")
  @ValueSource(
      strings = {
        "jdbc:mysql://db/shop&password=hunter2",
        "jdbc:mysql://db/shop;password=hunter2",
        "jdbc:mysql://db/shop?user=app;password=hunter2",
        "jdbc:mysql://db/shop?user=app?password=hunter2",
        "jdbc:mysql://db/shop?user=app,password2=hunter2",
        "jdbc:mysql://db:3306&password=hunter2",
        "jdbc:mysql://db/shop?password=hunter2%",
        "jdbc:mysql://one,two/shop?password=hunter2",
        "jdbc:postgresql://db/shop?password=hunter2"
      })
  void aMalformedUrlIsRefusedWithoutATraceOfItsPassword(String text) {
    assertThatExceptionOfType(CaptureException.class)
        .isThrownBy(() -> JdbcUrl.parse(text))
        .withNoCause()
        .withMessageNotContaining("hunter2")
        .matches(refusal -> refusal.reason() == Reason.INVALID_ARGUMENT);
  }
}
