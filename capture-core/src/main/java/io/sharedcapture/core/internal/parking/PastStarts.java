package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.binlog.Points;
import io.sharedcapture.core.internal.reader.Boundary;
import io.sharedcapture.core.internal.reader.Deferred;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.StartPlace;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Answers requests to start in the past. A table's definition is read for the present, as for any
 * request, and holds for the start if the binlog has no DDL on the table between the two.
 */
public record PastStarts(BinlogIndex index, BiConsumer<Registration, Problem> refused) {

  /** Returns the orders for those that can start, and refuses the others. */
  public List<Regroup> answer(List<Deferred> requests) {
    BinlogIndex.Overview now = index.overview();
    List<Regroup> orders = new ArrayList<>();
    requests.stream()
        .collect(
            Collectors.groupingBy(
                request -> request.intent().request().start().orElseThrow(),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach(
            (place, same) -> {
              try {
                orders.addAll(answer(StartPlace.parse(place), same, now));
              } catch (CaptureException e) {
                if (e.reason() == Reason.CLOSED || e.reason() == Reason.STORE_UNAVAILABLE) {
                  throw e;
                }
                same.forEach(request -> refused.accept(request.intent(), e.problem()));
              }
            });
    return orders;
  }

  private List<Regroup> answer(
      StartPlace asked, List<Deferred> requests, BinlogIndex.Overview now) {
    StartFinder finder = new StartFinder(index, now);
    ParkedPlace start = finder.find(asked);
    ResumePoint point = start.point();
    ResumePoint earliest = requests.get(0).main();
    if (!Points.covers(earliest, point)
        && (point.anonymous()
            || !GtidSet.parse(earliest.gtids()).containsAll(GtidSet.parse(point.gtids())))) {
      throw StartFinder.inTheFuture("The start lay in the future when it was asked for.");
    }
    Set<TableName> tables =
        requests.stream().flatMap(PastStarts::tablesOf).collect(Collectors.toSet());
    Redefinitions since =
        new Redefinitions(
            index, now, tables, point.place(), requests.get(requests.size() - 1).main().place());
    List<Regroup> orders = new ArrayList<>();
    for (Deferred request : requests) {
      Boundary.Start sealed = (Boundary.Start) request.boundary();
      // A table that was created later has nothing before that.
      ParkedPlace own =
          since
              .afterCreation(sealed.schema().name())
              .map(place -> finder.find(new StartPlace("", place, null)))
              .orElse(start);
      Optional<Problem> obstacle =
          tablesOf(request)
              .flatMap(
                  table ->
                      since
                          .last(table)
                          .filter(ddl -> ddl.hasReached(own.point().place()))
                          .map(ddl -> redefined(table, ddl))
                          .stream())
              .findFirst();
      if (obstacle.isPresent()) {
        refused.accept(request.intent(), obstacle.get());
      } else {
        SchemaSeal seal =
            new SchemaSeal(
                SchemaSeal.Cause.SEALED,
                sealed.schema(),
                request.intent().choice(),
                Map.of(),
                sealed.lineage());
        orders.add(
            new Regroup.Start(
                request.intent(), seal, sealed.estimatedRows(), own, request.micros()));
      }
    }
    return orders;
  }

  /** Returns the table, and those that can cascade into it. */
  private static Stream<TableName> tablesOf(Deferred request) {
    Boundary.Start sealed = (Boundary.Start) request.boundary();
    return Stream.concat(
        Stream.of(sealed.schema().name()),
        sealed.lineage().tables().stream().map(Lineage.Table::name));
  }

  private static Problem redefined(TableName table, BinlogPlace ddl) {
    return new Problem(
        Reason.SCHEMA_CHANGED,
        "The statement at "
            + ddl
            + " may have changed the definition of "
            + table
            + " since the start, so the one that it had there cannot be proven.",
        "Start after that statement, or subscribe without a start, which loads the table's rows.");
  }
}
