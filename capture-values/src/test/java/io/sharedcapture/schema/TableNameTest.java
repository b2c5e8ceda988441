package io.sharedcapture.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableNameTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      shop.orders            | shop | orders
      '  shop . orders '     | shop | orders
      shop.订单 明细          | shop | 订单 明细
      `a.b` . `c``d`         | a.b  | c`d
      "a""b"." x"            | a"b  | ' x'
      shop.a`b               | shop | a`b
      """)
  void aNameIsReadAsTypedAndSurvivesQuoting(String typed, String database, String table) {
    TableName name = TableName.parse(typed);

    assertThat(name)
        .isEqualTo(new TableName(database, table))
        .isEqualTo(TableName.parse(name.quoted()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      orders        | names no database
      `shop.orders` | names no database
      a.b.c         | more than one dot
      shop.         | empty part
      ''            | empty part
      ``.t          | empty part
      shop.`orders  | not closed
      `a`b.c        | after a closing quote
      """)
  void anUnreadableNameIsRefusedWithItsFault(String typed, String fault) {
    assertThatExceptionOfType(CaptureException.class)
        .isThrownBy(() -> TableName.parse(typed))
        .withMessageContaining(fault)
        .matches(e -> e.reason() == Reason.INVALID_ARGUMENT);
  }
}
