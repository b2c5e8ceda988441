package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.parking.BinlogIndex;
import io.sharedcapture.core.internal.statement.Removal;
import io.sharedcapture.core.internal.statement.XaStep;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The simulated source's binlog, as the server lists it. */
record SimulatedIndex(SimulatedSource source) implements BinlogIndex {

  @Override
  public Overview overview() {
    Map<String, BinlogPlace> ends = new LinkedHashMap<>();
    source.history.forEach(entry -> ends.put(entry.end().file(), entry.end()));
    GtidSet executed = upTo(source.history.get(source.history.size() - 1));
    return new Overview(
        Bodies.SERVER.toString(), 1, true, executed, new GtidSet(), List.copyOf(ends.values()), 0);
  }

  @Override
  public GtidSet gtidsBefore(String file) {
    return upTo(
        source.history.stream()
            .filter(entry -> entry.end().file().equals(file))
            .findFirst()
            .orElseThrow());
  }

  @Override
  public void list(String file, Predicate<Entry> goesOn) {
    for (int i = 1; i < source.history.size(); i++) {
      BinlogPlace start = source.history.get(i - 1).end();
      Fact.Entry logged = source.history.get(i);
      if (start.file().equals(file)
          && logged.end().file().equals(file)
          && !goesOn.test(entry(start, logged))) {
        return;
      }
    }
  }

  private Entry entry(BinlogPlace start, Fact.Entry logged) {
    String statement = source.statements.getOrDefault(logged.gtid(), "BEGIN");
    return new Entry(
        start,
        start.offset() + 1,
        Bodies.SERVER + ":" + logged.gtid(),
        1,
        XaStep.of(statement).orElse(null),
        logged.isDdl()
            ? new Ddl(Removal.in(statement.getBytes(StandardCharsets.UTF_8)), false)
            : null,
        Set.of());
  }

  private static GtidSet upTo(Fact.Entry entry) {
    return GtidSet.parse(entry.gtid() == 0 ? "" : Bodies.SERVER + ":1-" + entry.gtid());
  }
}
