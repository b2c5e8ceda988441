package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A source whose tables {@code shop.stock} and {@code shop.price} are sealed, in any case. */
final class Shop implements SealedTables, SourceCatalog {
  private static final Map<String, Relation> UNUSUAL =
      Map.of(
          "audited", Relation.TABLE_WITH_TRIGGERS,
          "opaque", Relation.TABLE_WITH_UNKNOWN_TRIGGERS,
          "report", Relation.VIEW,
          "gone", Relation.MISSING);

  final Set<Removal> removals = new HashSet<>();
  boolean down;

  private final List<TableSchema> sealed = List.of(table("stock", "n"), table("price", "cents"));
  private final StatementAnalyzer analyzer = new StatementAnalyzer(this, this);

  Statement analyze(QueryEvent event) {
    return analyzer.analyze(event, new BinlogPlace("binlog.000001", 4));
  }

  List<Effect> effects(QueryEvent event) {
    return ((Statement.Effects) analyze(event)).effects();
  }

  /** Gives each effect as its kind and tables, such as {@code Stale stock, Dropped price}. */
  String summary(QueryEvent event) {
    return effects(event).stream().map(Shop::summary).collect(Collectors.joining(", "));
  }

  String summary(String sql) {
    return summary(Events.query(sql));
  }

  private static String summary(Effect effect) {
    List<TableName> tables = List.of();
    if (effect instanceof Effect.Writes writes) {
      tables = writes.tables();
    } else if (effect instanceof Effect.OnTable change) {
      tables = List.of(change.table());
    }
    boolean stale = effect instanceof Effect.Altered altered && !altered.harms().isEmpty();
    return (stale ? "Stale" : effect.getClass().getSimpleName())
        + tables.stream().map(table -> " " + table.table()).collect(Collectors.joining());
  }

  @Override
  public TableSchema find(TableName name) {
    return sealed.stream()
        .filter(s -> s.name().equals(NameCase.lower(name)))
        .findAny()
        .orElse(null);
  }

  @Override
  public Collection<TableSchema> all() {
    return sealed;
  }

  @Override
  public Map<TableName, Relation> relations(Collection<TableName> names) {
    if (down) {
      throw new CaptureException(Reason.SOURCE_UNAVAILABLE, "The source is down.", "Start it.");
    }
    return names.stream()
        .collect(
            Collectors.toMap(name -> name, n -> UNUSUAL.getOrDefault(n.table(), Relation.TABLE)));
  }

  @Override
  public Lineage.Table keysOf(TableName table, BinlogPlace place) {
    return Lineage.Table.unknown(table, "The shop does not tell.");
  }

  @Override
  public List<Cascade> cascades() {
    return List.of(cascade("supplier", "stock"), cascade("currency", "price"));
  }

  @Override
  public Set<Removal> removalsFrom(BinlogPlace place) {
    return removals;
  }

  @Override
  public Optional<Present> definition(TableName table) {
    return Optional.empty();
  }

  @Override
  public boolean changesAfter(TableName table, BinlogPlace place) {
    return true;
  }

  @Override
  public Proof definitionAt(TableName table, BinlogPlace place) {
    throw new AssertionError("It is the reader that asks for a proof.");
  }

  @Override
  public boolean mayHaveRow(TableName table, String condition) {
    return true;
  }

  @Override
  public String systemTimeZone() {
    return "UTC";
  }

  @Override
  public boolean optimizesByCopy(TableName table) {
    return false;
  }

  @Override
  public Collations collations() {
    return new Collations(List.of(new Collation(255, "utf8mb4_0900_ai_ci", true)));
  }

  @Override
  public String savepointKey(String name) {
    throw new AssertionError("An ASCII name needs no look-up.");
  }

  private static Cascade cascade(String parent, String child) {
    return new Cascade(new TableName("shop", parent), new TableName("shop", child), false);
  }

  private static TableSchema table(String name, String column) {
    return TableSchema.of(
        new TableName("shop", name),
        List.of(
            Column.builder("id", ColumnType.INT).nullable(false).build(),
            Column.builder(column, ColumnType.INT).build()),
        "id");
  }
}
