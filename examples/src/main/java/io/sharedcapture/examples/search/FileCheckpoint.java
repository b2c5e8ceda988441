package io.sharedcapture.examples.search;

import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.store.Cursor;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;

/** Keeps cursors in the index's folder, so that a copy of the folder knows where to go on. */
public final class FileCheckpoint implements Checkpoint {
  private final DurableFolder cursors;

  public FileCheckpoint(Path folder) throws IOException {
    this.cursors = DurableFolder.open(folder.resolve("cursors"));
  }

  @Override
  public Optional<Cursor> load(String subscription) throws IOException {
    return cursors.read(nameOf(subscription)).map(Cursor::new);
  }

  @Override
  public void save(String subscription, Cursor cursor) throws IOException {
    cursors.write(nameOf(subscription), cursor.text());
  }

  private static String nameOf(String subscription) {
    return URLEncoder.encode(subscription, StandardCharsets.UTF_8);
  }
}
