package io.sharedcapture.core.internal.debezium;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A dump outside the engine, for a reader whose batches go through the main reader's. */
public final class PlainDump implements AutoCloseable {

  private final DumpClient client;

  public PlainDump(Dump dump, long serverId) throws SQLException, IOException {
    client = DumpClient.open(dump);
    client.setServerId(serverId);
  }

  /** What reads the events, from the first byte of the first. */
  public interface Reader {
    void read(InputStream events) throws IOException;
  }

  /** Reads until the reader returns, and returns what ended the dump if something else did. */
  public Optional<Throwable> read(Reader reader) throws SQLException {
    CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();
    client.setEventDeserializer(
        new EventDeserializer() {
          @Override
          public Event nextEvent(ByteArrayInputStream events) throws IOException {
            try {
              reader.read(events);
              outcome.complete(Optional.empty());
            } catch (IOException | RuntimeException | Error e) {
              outcome.complete(Optional.of(e));
            }
            throw new EOFException("The dump is over");
          }
        });
    client.stream(failure -> outcome.complete(Optional.of(failure)));
    return outcome.join();
  }

  /** Cuts the connection, from any thread. */
  @Override
  public void close() {
    client.close();
  }
}
