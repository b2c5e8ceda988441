package io.sharedcapture.core.internal.debezium;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Asks for the binlog as a reader does, and hangs up at the first event. */
public final class DumpTrial {
  private DumpTrial() {}

  /** Returns what kept the first event from coming. */
  public static Optional<Throwable> run(Dump dump, long serverId) throws SQLException, IOException {
    CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();
    try (DumpClient client = DumpClient.open(dump)) {
      client.setServerId(serverId);
      client.setEventDeserializer(
          new EventDeserializer() {
            @Override
            public Event nextEvent(ByteArrayInputStream events) throws IOException {
              outcome.complete(Optional.empty());
              throw new EOFException("The trial is over");
            }
          });
      client.stream(failure -> outcome.complete(Optional.of(failure)));
    }
    return outcome.join();
  }
}
