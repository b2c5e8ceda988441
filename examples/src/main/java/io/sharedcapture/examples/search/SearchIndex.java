package io.sharedcapture.examples.search;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Sink;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Keeps one document for each row, in a folder for each subscription. Writing a batch again leaves
 * the same documents, which is what at-least-once delivery asks of a sink. Columns must have a text
 * form, so choose the subscription's columns to leave out binary ones.
 */
public final class SearchIndex implements Sink {
  private final Path folder;

  public SearchIndex(Path folder) {
    this.folder = folder;
  }

  @Override
  public void write(Batch batch) throws IOException {
    for (Change change : batch.changes()) {
      Row before = change.before();
      Row after = change.after();
      if (before != null && (after == null || change.keyChanged())) {
        documentsOf(change.subscription()).delete(nameOf(before));
      }
      if (after != null) {
        documentsOf(change.subscription()).write(nameOf(after), textOf(after));
      }
    }
  }

  /** A load brings every row again and a truncate leaves none, so all documents can go. */
  @Override
  public void onEvent(TableEvent event) throws IOException {
    if (event instanceof TableEvent.LoadBegan || event instanceof TableEvent.Truncated) {
      documentsOf(event.subscription()).clear();
    }
  }

  /** Returns a subscription's documents that contain a text in some field, in any letter case. */
  public List<Map<String, String>> search(String subscription, String text) throws IOException {
    String wanted = text.toLowerCase(Locale.ROOT);
    List<Map<String, String>> found = new ArrayList<>();
    for (String stored : documentsOf(subscription).readAll()) {
      Properties fields = new Properties();
      fields.load(new StringReader(stored));
      Map<String, String> document = new TreeMap<>();
      fields.forEach((name, value) -> document.put(name.toString(), value.toString()));
      if (document.values().stream()
          .anyMatch(value -> value.toLowerCase(Locale.ROOT).contains(wanted))) {
        found.add(document);
      }
    }
    return found;
  }

  private DurableFolder documentsOf(String subscription) throws IOException {
    return DurableFolder.open(
        folder.resolve("documents-" + URLEncoder.encode(subscription, StandardCharsets.UTF_8)));
  }

  private static String nameOf(Row row) {
    return row.schema().keyColumns().stream()
        .map(column -> URLEncoder.encode(row.getString(column.name()), StandardCharsets.UTF_8))
        .collect(Collectors.joining(","));
  }

  private static String textOf(Row row) throws IOException {
    Properties fields = new Properties();
    for (String column : row.schema().columnNames()) {
      if (!row.isNull(column)) {
        fields.setProperty(column, row.getString(column));
      }
    }
    StringWriter text = new StringWriter();
    fields.store(text, null);
    return text.toString();
  }
}
