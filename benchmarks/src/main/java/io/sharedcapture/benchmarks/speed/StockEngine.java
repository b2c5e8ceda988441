package io.sharedcapture.benchmarks.speed;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * The baseline: Debezium's stock engine, tuned, with a consumer that only counts, or also reads
 * every value.
 */
public final class StockEngine {
  private static final List<String> FILES = List.of("offsets", "history");

  private StockEngine() {}

  /**
   * Takes the source's port, a folder for its files, a snapshot mode, an include list, the rows to
   * wait for and, to read every value, one more word. Reports the seconds from the first row to the
   * last; for no rows, it saves its place.
   */
  public static void main(String[] arguments) throws IOException {
    long wanted = Long.parseLong(arguments[4]);
    AtomicLong rows = new AtomicLong();
    AtomicLong first = new AtomicLong();
    Object[] values = new Object[64]; // Keeps the compiler from leaving the reading out.
    Properties settings = settings(arguments[0], Path.of(arguments[1]), arguments[2], arguments[3]);
    if (wanted == 0) {
      settings.setProperty("heartbeat.interval.ms", "100");
    }
    DebeziumEngine<?> engine =
        start(
            settings,
            record -> {
              if (arguments.length > 5) {
                Struct row = ((Struct) record.value()).getStruct("after");
                row.schema().fields().forEach(field -> values[field.index()] = row.get(field));
              }
              if (rows.getAndIncrement() == 0) {
                first.set(System.nanoTime());
              }
            });
    if (wanted == 0) {
      Figures.await(() -> isPastSnapshot(Path.of(arguments[1], "offsets")));
      engine.close();
    }
    Figures.await(() -> rows.get() >= wanted);
    Figures.report(Figures.secondsSince(first.get()), (double) rows.get());
  }

  private static boolean isPastSnapshot(Path offsets) {
    try {
      String saved = Files.readString(offsets, StandardCharsets.ISO_8859_1);
      return saved.contains("pos") && !saved.contains("snapshot");
    } catch (IOException notSavedYet) {
      return false;
    }
  }

  /** Has the engine read the schemas and save the source's present place. */
  static Path position(Lab lab, String name, String include) throws IOException {
    Path folder = Files.createDirectory(lab.folder.resolve(name));
    lab.measure(StockEngine.class, lab.source.port(), folder, "no_data", include, 0);
    return folder;
  }

  /** Reads rows from a saved place, and returns the seconds that they took. */
  static double read(Lab lab, Path position, String include, int rows, boolean everyValue) {
    try {
      Path copy = Files.createTempDirectory(lab.folder, "run");
      for (String file : FILES) {
        Files.copy(position.resolve(file), copy.resolve(file));
      }
      double[] figures =
          everyValue
              ? lab.measure(
                  StockEngine.class, lab.source.port(), copy, "no_data", include, rows, "values")
              : lab.measure(StockEngine.class, lab.source.port(), copy, "no_data", include, rows);
      Figures.expect("rows from the stock engine", figures[1], rows);
      return figures[0];
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static DebeziumEngine<?> start(Properties settings, Consumer<SourceRecord> row) {
    DebeziumEngine<?> engine =
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
            .using(settings)
            .notifying(
                (records, committer) -> {
                  for (var record : records) {
                    if (record.record().topic().startsWith("stock." + Orders.DATABASE + ".")) {
                      row.accept(record.record());
                    }
                  }
                  committer.markProcessed(records.get(records.size() - 1));
                  committer.markBatchFinished();
                })
            .build();
    new Thread(engine, "stock-engine").start();
    return engine;
  }

  static Properties settings(String port, Path folder, String snapshotMode, String include) {
    Properties settings = new Properties();
    settings.setProperty("name", "stock");
    settings.setProperty("topic.prefix", "stock");
    settings.setProperty("connector.class", "io.debezium.connector.mysql.MySqlConnector");
    settings.setProperty("database.hostname", "127.0.0.1");
    settings.setProperty("database.port", port);
    settings.setProperty("database.user", "root");
    settings.setProperty("database.password", "");
    settings.setProperty("database.server.id", "777");
    settings.setProperty("database.ssl.mode", "disabled");
    settings.setProperty("database.connectionTimeZone", "UTC");
    settings.setProperty("table.include.list", include);
    settings.setProperty("snapshot.mode", snapshotMode);
    settings.setProperty(
        "offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
    settings.setProperty("offset.storage.file.filename", folder.resolve("offsets").toString());
    settings.setProperty("offset.flush.interval.ms", "1000");
    settings.setProperty(
        "schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory");
    settings.setProperty(
        "schema.history.internal.file.filename", folder.resolve("history").toString());
    settings.setProperty("max.batch.size", "8192");
    settings.setProperty("max.queue.size", "32768");
    settings.setProperty("poll.interval.ms", "5");
    settings.setProperty("record.processing.threads", "1");
    settings.setProperty("extended.headers.enabled", "false");
    return settings;
  }
}
