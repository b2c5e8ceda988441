package io.sharedcapture.core.internal.load;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.ControlTable;
import io.sharedcapture.core.internal.server.Visibility;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The owner's threads for initial loads: as many as may read the source at once. */
public final class Loaders implements AutoCloseable {
  private final ActiveLoads loads;
  private final List<Loader> loaders;

  /**
   * Creates the threads.
   *
   * @param hasRoom says, for the log's size and the bytes of some chunks, whether those may be read
   * @param connections makes the connection of the thread with a number
   * @param failed is told of a failure that must end the owner's term
   */
  public Loaders(
      WriteAccess store,
      CaptureSettings settings,
      ActiveLoads loads,
      Windows windows,
      BiPredicate<Long, Long> hasRoom,
      IntFunction<ControlConnection> connections,
      Consumer<Throwable> failed) {
    LoadAllowance allowance =
        new LoadAllowance(store, settings.logBudget(), settings.loads(), hasRoom);
    Visibility visibility = new Visibility(new ControlTable(settings.controlTable()));
    this.loads = loads;
    this.loaders =
        IntStream.range(0, settings.loads().concurrent())
            .mapToObj(
                number ->
                    new Loader(
                        store,
                        loads,
                        allowance,
                        windows,
                        visibility,
                        connections.apply(number),
                        failed))
            .toList();
  }

  public void start() {
    loaders.forEach(loader -> loader.worker().start());
  }

  @Override
  public void close() {
    loaders.forEach(Loader::requestStop);
    loads.close();
    loaders.forEach(loader -> loader.worker().stop());
  }
}
