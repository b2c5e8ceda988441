package io.sharedcapture.core.internal.cascade;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.CascadeHeading;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.row.Projection;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** How to write the record of one kind of change to a parent, for one stream. */
public final class CascadePlan {
  /** Copies a step's values out of the parent's rows. */
  private interface Images {
    void copy(byte[] rows, int before, int after, int end, ByteWriter out);
  }

  private final byte[] heading;
  private final List<Images> images;

  private CascadePlan(CascadeHeading heading, List<Images> images) {
    this.heading = heading.toBytes();
    this.images = images;
  }

  /**
   * Returns nothing if the change cannot reach the table.
   *
   * @param table the stream's table, whole
   * @param chosen the columns that the stream has
   */
  public static Optional<CascadePlan> of(
      Trigger trigger,
      Lineage lineage,
      TableSchema table,
      TableSchema chosen,
      UnaryOperator<TableName> fold) {
    return new Planner(trigger, lineage, table, chosen, fold).plan();
  }

  /** Begins a record. */
  public ByteWriter begin() {
    return new ByteWriter().raw(heading);
  }

  /** Adds a row of the parent: its image before the change, and the one after, if there is one. */
  public void add(byte[] rows, int before, int after, int end, ByteWriter record) {
    images.forEach(each -> each.copy(rows, before, after, end, record));
  }

  private record Planner(
      Trigger trigger,
      Lineage lineage,
      TableSchema table,
      TableSchema chosen,
      UnaryOperator<TableName> fold) {

    Optional<CascadePlan> plan() {
      Spread spread = new Spread(lineage, fold, trigger);
      List<Spread.Hop> way = spread.toward(table.name());
      Optional<String> doubt =
          lineage.tables().stream()
              .filter(each -> each.keys() == Lineage.Keys.UNKNOWN)
              .map(Lineage.Table::doubt)
              .findFirst()
              .or(() -> way.stream().flatMap(hop -> doubt(hop, spread).stream()).findFirst());
      if (doubt.isPresent()) {
        return Optional.of(
            new CascadePlan(CascadeHeading.inDoubt(trigger.table(), doubt.get()), List.of()));
      }
      return way.isEmpty() ? Optional.empty() : Optional.of(exact(way));
    }

    private CascadePlan exact(List<Spread.Hop> way) {
      List<CascadeHeading.Step> steps = new ArrayList<>();
      List<Images> images = new ArrayList<>();
      way.stream().filter(Spread.Hop::first).forEach(hop -> steps.add(step(hop, images)));
      List<ForeignKey> onward =
          way.stream()
              .filter(hop -> !hop.first())
              .map(hop -> spelled(hop.key()))
              .distinct()
              .toList();
      boolean movesRows =
          way.stream()
              .anyMatch(hop -> table.keyColumns().stream().anyMatch(column -> writes(hop, column)));
      return new CascadePlan(
          new CascadeHeading(trigger.table(), steps, onward, movesRows, ""), images);
    }

    private CascadeHeading.Step step(Spread.Hop hop, List<Images> images) {
      ForeignKey key = spelled(hop.key());
      RowLayout parent = RowLayout.of(Objects.requireNonNull(schema(key.parent())));
      Projection where = parent.onto(part(key, key.columns(), false));
      images.add((rows, before, after, end, out) -> where.copy(rows, before, after, out));
      RowLayout found = RowLayout.of(part(key, key.columns(), true));
      Set<String> written = hop.result().written();
      if (written == null) {
        return new CascadeHeading.Step(key, found, null);
      }
      List<String> names =
          key.columns().stream()
              .filter(name -> written.contains(name.toLowerCase(Locale.ROOT)))
              .toList();
      if (hop.action() == ForeignKey.Action.CASCADE) {
        Projection set = parent.onto(part(key, names, false));
        images.add((rows, before, after, end, out) -> set.copy(rows, after, end, out));
      } else {
        byte[] nulls = new byte[(names.size() + 7) / 8];
        Arrays.fill(nulls, (byte) 0xFF);
        images.add((rows, before, after, end, out) -> out.raw(nulls));
      }
      return new CascadeHeading.Step(key, found, RowLayout.of(part(key, names, true)));
    }

    /** Returns the parent's columns behind some of a key's, under its names or the child's. */
    private TableSchema part(ForeignKey key, List<String> names, boolean asChild) {
      TableSchema parent = Objects.requireNonNull(schema(key.parent()));
      List<Column> columns = new ArrayList<>();
      for (String name : names) {
        Column column = parent.column(key.parentColumns().get(key.columns().indexOf(name)));
        columns.add(
            asChild
                ? column.toBuilder()
                    .name(name)
                    .nullable(true)
                    .defaultValue(null)
                    .generation(null)
                    .autoIncrement(false)
                    .build()
                : column);
      }
      return TableSchema.of(asChild ? key.table() : key.parent(), columns);
    }

    /** Returns why the rows that a hop changes cannot be told from the values. */
    private Optional<String> doubt(Spread.Hop hop, Spread spread) {
      ForeignKey key = hop.key();
      Lineage.Table owner = entry(key.table());
      TableSchema parent = schema(key.parent());
      TableSchema child = schema(key.table());
      String name = "A foreign key of " + key.table();
      if (owner.keys() != Lineage.Keys.EXACT) {
        return Optional.of(owner.doubt());
      } else if (parent == null || child == null) {
        Lineage.Table lacking = parent == null ? entry(key.parent()) : owner;
        return Optional.of(
            ("The definition of " + lacking.name() + " is not known. " + lacking.doubt()).strip());
      } else if (!trigger.doubt().isEmpty()) {
        return Optional.of(trigger.doubt());
      } else if (!joinsLikeColumns(hop, parent, child)) {
        return Optional.of(name + " joins columns of different types.");
      } else if (spread.dependsOnOrder(hop)) {
        return Optional.of(name + " shares a column with another, and one of them sets it NULL.");
      } else if (!isOwn(key.table())) {
        return Optional.empty();
      } else if (key.columns().stream().anyMatch(column -> chosen.indexOf(column) < 0)) {
        return Optional.of(
            "The subscription leaves out a column of the foreign key on " + key.columns() + ".");
      }
      return chosen.columns().stream()
          .filter(column -> isComputedFrom(hop, column))
          .map(column -> "The generated column " + column.name() + " changes with it.")
          .findFirst();
    }

    private boolean isComputedFrom(Spread.Hop hop, Column column) {
      return column.isGenerated()
          && table.columns().stream()
              .filter(input -> Expressions.feeds(input, column))
              .anyMatch(
                  input ->
                      writes(hop, input)
                          || (table.indexOf(input.name()) < table.indexOf(column.name())
                              && isComputedFrom(hop, input)));
    }

    private boolean writes(Spread.Hop hop, Column column) {
      Set<String> written = hop.result().written();
      return isOwn(hop.result().table())
          && written != null
          && written.contains(column.name().toLowerCase(Locale.ROOT));
    }

    /** InnoDB compares and copies stored bytes, in which CHAR and BINARY are padded. */
    private static boolean joinsLikeColumns(Spread.Hop hop, TableSchema parent, TableSchema child) {
      boolean copies = hop.action() == ForeignKey.Action.CASCADE && hop.result().written() != null;
      for (int i = 0; i < hop.key().columns().size(); i++) {
        Column from = parent.findColumn(hop.key().parentColumns().get(i)).orElse(null);
        Column to = child.findColumn(hop.key().columns().get(i)).orElse(null);
        if (from == null || to == null || !Objects.equals(from.collation(), to.collation())) {
          return false;
        }
        boolean strings =
            (from.type().isText() && to.type().isText())
                || (from.type().isBinary() && to.type().isBinary());
        boolean padCounts = copies || String.valueOf(from.collation()).contains("_0900_");
        if (!Schemas.haveSameEncoding(from, to)
            && !(strings && (from.type() == to.type() || !padCounts))) {
          return false;
        }
      }
      return true;
    }

    /** Returns a key with the server's spelling of each name. DDL can have another. */
    private ForeignKey spelled(ForeignKey key) {
      TableSchema child = Objects.requireNonNull(schema(key.table()));
      TableSchema parent = Objects.requireNonNull(schema(key.parent()));
      return new ForeignKey(
          key.name(),
          child.name(),
          key.columns().stream().map(name -> child.column(name).name()).toList(),
          parent.name(),
          key.parentColumns().stream().map(name -> parent.column(name).name()).toList(),
          key.onDelete(),
          key.onUpdate());
    }

    private @Nullable TableSchema schema(TableName name) {
      TableSchema known = entry(name).schema();
      return known == null && isOwn(name) ? table : known;
    }

    private Lineage.Table entry(TableName name) {
      return lineage.tables().stream()
          .filter(each -> fold.apply(each.name()).equals(fold.apply(name)))
          .findFirst()
          .orElseThrow();
    }

    private boolean isOwn(TableName name) {
      return fold.apply(name).equals(fold.apply(table.name()));
    }
  }
}
