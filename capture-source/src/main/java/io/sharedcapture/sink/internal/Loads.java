package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/** Readies a table for a subscription's rows, and removes what a load has left behind. */
record Loads(Target target, Route route) {

  static RuntimeException foreignRows(Route route) {
    return route.unfit(
        "holds rows that this subscription did not write",
        "Empty it and resume the subscription, or hand its rows over with initializedTarget().");
  }

  void requireInitialized() {
    if (!target.settings().initialized()) {
      throw route.unfit(
          "would lack its source's existing rows, since the subscription is for changes only",
          "Reload the subscription. If the table is a copy of the source as of the subscription's"
              + " start, say so with initializedTarget().");
    }
  }

  void beginWithoutLoad() throws SQLException {
    requireInitialized();
    Feed.requireFit(route, prepare());
    claims().find();
    dropWorkingTables();
    claims().save(Claims.Claim.fresh(route.schema()));
  }

  void begin(long version) throws SQLException {
    TargetTable table = prepare();
    Optional<Claims.Claim> earlier = claims().find();
    checkMasks(earlier);
    boolean empty = target.isEmpty(route.table());
    if (!empty && earlier.isEmpty() && !target.settings().initialized()) {
      throw foreignRows(route);
    }
    dropWorkingTables();
    if (earlier.isPresent() && target.settings().follows()) {
      if (!alterInPlace(table, empty, earlier.get(), version)) {
        new Successor(target, route).create(table, earlier.get().schema());
        claims().save(Claims.Claim.fresh(earlier.get().schema()));
        return;
      }
      table = target.table(route);
    }
    Feed.requireFit(route, table);
    if (earlier.isPresent()) {
      requireRoomForMasks(table, earlier.get().schema());
    }
    if (!empty) {
      new WrittenKeys(target, route).create();
    }
    claims().save(Claims.Claim.fresh(route.schema()));
  }

  void checkMasks(Optional<Claims.Claim> earlier) {
    earlier.ifPresent(
        claim ->
            Masks.on(route.schema().name(), target.settings()).checkReload(route, claim.schema()));
  }

  /** A copy that was made before a column had its mask has kept the source's unique indexes. */
  private void requireRoomForMasks(TargetTable table, TableSchema before) {
    Masks masks = Masks.on(route.schema().name(), target.settings());
    for (Index index : before.otherIndexes()) {
      if (index.unique()
          && masks.touch(index, before)
          && table.hasUniqueIndexOn(index.columnNames())) {
        throw route.unfit(
            "has a unique index on " + index.columnNames() + ", whose masked values can repeat",
            "Drop that index, or let the sink do so with followingSchema(), and resume the subscription.");
      }
    }
  }

  void end() throws SQLException {
    Feed feed = Feed.find(target, route);
    Feed.requireFit(route, feed.table());
    if (feed.replacing()) {
      new Successor(target, route).takeOver(target.table(route), feed.claim().schema());
    } else if (feed.sweeping()) {
      new WrittenKeys(target, route).sweep(feed.table());
    }
    target.dropIfPresent(route.predecessor());
    claims().save(new Claims.Claim(feed.claim().token(), route.schema()));
  }

  /** Returns the table, which it creates if it is missing. */
  private TargetTable prepare() throws SQLException {
    claims().checkName();
    claims().createIfMissing();
    if (!target.exists(route.table())) {
      claims().remove();
      target.dialect().create(target, route, route.table(), route.schema());
    }
    return target.table(route);
  }

  /** The load overwrites or removes every row, so it does not matter how values are converted. */
  private boolean alterInPlace(TargetTable table, boolean empty, Claims.Claim claim, long version)
      throws SQLException {
    TableSchema after = route.schema();
    Map<String, String> origins = table.origins(target, after);
    if (!empty && !origins.keySet().containsAll(after.key().columnNames())) {
      return false;
    }
    Optional<Target.Work> ddl =
        table.plan(
            target, route, Alteration.byName(claim.schema(), after, origins, claim.proof(version)));
    return ddl.isEmpty() || target.succeeds(route, ddl.get());
  }

  void dropWorkingTables() throws SQLException {
    target.dropIfPresent(route.writtenKeys());
    target.dropIfPresent(route.successor());
    target.dropIfPresent(route.predecessor());
  }

  private Claims claims() {
    return new Claims(target, route);
  }
}
