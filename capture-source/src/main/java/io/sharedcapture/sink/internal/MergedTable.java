package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A copy that tenants share, as a whole. Its claim holds the {@link Union} that it was last brought
 * in line with, under a token that is new with each. Every batch reads that token under a lock, so
 * a consumer learns of DDL that another tenant's event has run, even in another process.
 *
 * @param route any tenant's
 */
record MergedTable(Target target, Route route) {
  private static final Logger LOG = LoggerFactory.getLogger(MergedTable.class);

  /**
   * The token from before MySQL's DDL until after it. The table must then be read for each batch.
   */
  private static final long CHANGING = 0;

  /** Returns the tenant's route with the definition of its rows in the copy. */
  Route view() throws SQLException {
    Claims.Claim claim = claim();
    TableSchema own = route.schema();
    List<Column> columns = new ArrayList<>();
    for (Column column : own.columns()) {
      Column shared = claim.schema().findColumn(column.name()).orElse(column);
      columns.add(shared.toBuilder().name(column.name()).nullable(column.nullable()).build());
    }
    TableSchema shaped =
        new TableSchema(own.name(), columns, own.key(), List.of(), own.collation());
    Route.Tenant tenant = tenant();
    return new Route(
        route.subscription(),
        withTenant(shaped),
        route.table(),
        new Route.Tenant(tenant.column(), tenant.name(), claim.token()));
  }

  /** Returns whether a route that {@link #view} gave still describes the copy. */
  boolean isAsViewed() throws SQLException {
    return tenant().revision() != CHANGING && tenant().revision() == claim().token();
  }

  boolean isChanging() {
    return tenant().revision() == CHANGING;
  }

  /** Creates the copy if it is missing, and takes one that the sink has not met. */
  void prepare() throws SQLException {
    TableSchema union = new Union(route).of(List.of(route.schema()));
    if (!target.exists(route.table())) {
      claims().remove();
      target.dialect().create(target, route, route.table(), withTenant(union));
    }
    if (claims().find().isEmpty()) {
      if (!target.settings().initialized() && !target.isEmpty(route.table())) {
        throw Loads.foreignRows(route);
      }
      save(Claims.Claim.fresh(union));
    }
  }

  /** Makes room for the route's definition. Every tenant's rows keep their values. */
  void widen() throws SQLException {
    TableSchema before = claim().schema();
    TableSchema after = new Union(route).of(List.of(before, route.schema()));
    if (!after.equals(before)) {
      alter(before, after);
    }
  }

  /**
   * Drops and narrows what no tenant needs any more, unless the rows or the server rule that out.
   */
  void narrow() throws SQLException {
    TableSchema before = claim().schema();
    Union union = new Union(route);
    if (union.narrowed(before, List.of(route.schema())).equals(before)) {
      return; // This tenant alone needs it all.
    }
    TableSchema after = union.narrowed(before, claims().tenantDefinitions());
    if (!triesToAlter(before, after)) {
      triesToAlter(before, union.withTypesOf(before, after));
    }
  }

  private boolean triesToAlter(TableSchema before, TableSchema after) throws SQLException {
    try {
      if (!after.equals(before)) {
        target.dialect().recoverably(target, () -> alter(before, after));
      }
      return true;
    } catch (SQLException e) {
      target.throwUnlessLasting(route, e);
      LOG.warn(
          "The merged table {} keeps columns or types that no tenant has any more: {}",
          route.table(),
          target.dialect().describe(e));
      save(Claims.Claim.fresh(before));
      return false;
    }
  }

  TableSchema union() throws SQLException {
    return claim().schema();
  }

  private void alter(TableSchema before, TableSchema after) throws SQLException {
    TargetTable table = target.table(route);
    TableSchema wanted = withTenant(after);
    Claims.Claim next = Claims.Claim.fresh(after);
    Optional<Target.Work> ddl =
        table.plan(
            target,
            route,
            Alteration.byName(
                withTenant(before), wanted, table.origins(target, wanted), next.proof(0)));
    if (ddl.isPresent()) {
      save(new Claims.Claim(CHANGING, before));
      ddl.get().run();
    }
    save(next);
  }

  private TableSchema withTenant(TableSchema table) {
    Column column = tenant().definition();
    if (table.indexOf(column.name()) >= 0) {
      throw route.unfit(
          "cannot have the tenant in column %s, which %s has already"
              .formatted(column.name(), route.schema().name()),
          "Merge by another name, and resume the subscription.");
    }
    Index.Part first = new Index.Part(column.name(), 0, false);
    UnaryOperator<Index> led =
        index ->
            new Index(
                index.name(),
                index.unique(),
                Stream.concat(Stream.of(first), index.parts().stream()).toList());
    return new TableSchema(
        table.name(),
        Stream.concat(Stream.of(column), table.columns().stream()).toList(),
        led.apply(table.key()),
        table.otherIndexes().stream().map(led).toList(),
        table.collation());
  }

  private Claims.Claim claim() throws SQLException {
    Claims.Claim claim = target.mergedClaims().get(route.table());
    if (claim == null) {
      Optional<Claims.Claim> stored = claims().arePresent() ? claims().find() : Optional.empty();
      claim = stored.orElseThrow(() -> Feed.unclaimed(route, false));
      target.mergedClaims().put(route.table(), claim);
    }
    return claim;
  }

  private void save(Claims.Claim claim) throws SQLException {
    claims().save(claim);
    target.mergedClaims().put(route.table(), claim);
  }

  private Route.Tenant tenant() {
    return Objects.requireNonNull(route.tenant());
  }

  private Claims claims() {
    return new Claims(target, route, true);
  }
}
