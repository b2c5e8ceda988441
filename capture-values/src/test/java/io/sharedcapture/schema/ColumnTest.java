package io.sharedcapture.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ColumnTest {
  private static final Column STATE =
      Column.builder("State", ColumnType.ENUM).labels(List.of("new", "paid")).build();

  @Test
  void theBuilderFillsInWhatTheServerDoes() {
    assertThat(Column.builder("a", ColumnType.DECIMAL).build().length()).isEqualTo(10);
    assertThat(Column.builder("a", ColumnType.INT).displayWidth(11).build().displayWidth())
        .isZero();
    assertThat(Column.builder("a", ColumnType.INT).zerofill(true).build())
        .matches(column -> column.unsigned() && column.displayWidth() == 10);
    assertThat(Column.builder("a", ColumnType.CHAR).collation("UTF8_BIN").build().charset())
        .isEqualTo("utf8mb3");
    assertThat(STATE.toBuilder().build()).isEqualTo(STATE);
  }
}
