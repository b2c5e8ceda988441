package io.sharedcapture.values.internal.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class SchemasTest {
  private static final TableName NAME = new TableName("shop", "orders");
  private static final Column ID = Column.builder("id", ColumnType.INT).nullable(false).build();
  private static final Column STATE =
      Column.builder("State", ColumnType.ENUM).labels(List.of("new", "paid")).build();
  private static final Column NOTE = Column.builder("note", ColumnType.TEXT).build();
  private static final Index BY_STATE =
      new Index("s", false, List.of(new Index.Part("State", 0, false)));
  private static final TableSchema ORDERS =
      new TableSchema(
          NAME,
          List.of(STATE, NOTE, ID),
          new Index(Index.PRIMARY, true, List.of(new Index.Part("id", 0, false))),
          List.of(BY_STATE, new Index("n", false, List.of(new Index.Part("note", 9, false)))),
          "utf8mb4_bin");

  @Test
  void aChoiceKeepsTheKeyTheTablesOrderAndTheIndexesWithinIt() {
    TableSchema chosen = Schemas.select(ORDERS, List.of("STATE", "state"));

    assertThat(chosen.columns()).containsExactly(STATE, ID);
    assertThat(chosen.otherIndexes()).containsExactly(BY_STATE);
    assertThat(Schemas.select(ORDERS, List.of())).isEqualTo(ORDERS);
  }

  @Test
  void anUnknownColumnIsRefusedWithTheKnownOnes() {
    assertThatThrownBy(() -> Schemas.select(ORDERS, List.of("total")))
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
    assertThat(Schemas.haveSameRows(ORDERS, TableSchema.of(NAME, ORDERS.columns(), "id", "State")))
        .isFalse();
  }

  private static boolean hasSameRows(UnaryOperator<Column.Builder> change) {
    return Schemas.haveSameRows(
        ORDERS,
        TableSchema.of(NAME, List.of(change.apply(STATE.toBuilder()).build(), NOTE, ID), "id"));
  }
}
