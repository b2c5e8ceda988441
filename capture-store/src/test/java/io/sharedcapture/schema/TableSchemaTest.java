package io.sharedcapture.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class TableSchemaTest {
  private static final TableName NAME = new TableName("shop", "orders");
  private static final Column ID = Column.builder("id", ColumnType.INT).nullable(false).build();
  private static final Column STATE =
      Column.builder("State", ColumnType.ENUM).labels(List.of("new", "paid")).build();
  private static final Column NOTE = Column.builder("note", ColumnType.TEXT).build();
  private static final Index BY_STATE = new Index("s", false, List.of(Index.Part.of("State")));
  private static final TableSchema ORDERS =
      new TableSchema(
          NAME,
          List.of(STATE, NOTE, ID),
          Index.primaryKey("id"),
          List.of(BY_STATE, new Index("n", false, List.of(new Index.Part("note", 9, false)))),
          "utf8mb4_bin");

  @Test
  void aChoiceKeepsTheKeyTheTablesOrderAndTheIndexesWithinIt() {
    TableSchema chosen = ORDERS.select(List.of("STATE", "state"));

    assertThat(chosen.columns()).containsExactly(STATE, ID);
    assertThat(chosen.otherIndexes()).containsExactly(BY_STATE);
    assertThat(ORDERS.select(List.of())).isEqualTo(ORDERS);
  }

  @Test
  void anUnknownColumnIsRefusedWithTheKnownOnes() {
    assertThatThrownBy(() -> ORDERS.select(List.of("total")))
        .hasMessageContainingAll("'total'", "State, note, id");
  }

  @Test
  void onlyWhatChangesValuesMakesRowsDiffer() {
    assertThat(
            hasSameRows(
                state ->
                    state
                        .defaultValue(ColumnDefault.literal("new"))
                        .nullable(false)
                        .collation("utf8mb4_bin")))
        .isTrue();
    assertThat(hasSameRows(state -> state.labels(List.of("paid", "new")))).isFalse();
    assertThat(hasSameRows(state -> state.collation("latin1_bin"))).isFalse();
    assertThat(hasSameRows(state -> state.name("stage"))).isFalse();
    assertThat(ORDERS.hasSameRows(TableSchema.of(NAME, ORDERS.columns(), "id", "State"))).isFalse();
  }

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

  private static boolean hasSameRows(UnaryOperator<Column.Builder> change) {
    return ORDERS.hasSameRows(
        TableSchema.of(NAME, List.of(change.apply(STATE.toBuilder()).build(), NOTE, ID), "id"));
  }
}
