package io.sharedcapture.testkit.matrix;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a case has seen, and the folder that is kept if it fails. */
final class Evidence {
  private final Path folder;
  private final List<String> notes = new ArrayList<>();

  private Evidence(Path folder) {
    this.folder = folder;
  }

  static Evidence emptied(Path folder) throws IOException {
    Evidence evidence = new Evidence(folder);
    evidence.discard();
    Files.createDirectories(evidence.targetFolder());
    return evidence;
  }

  Path folder() {
    return folder;
  }

  Path targetFolder() {
    return folder.resolve("files");
  }

  void note(String seen) {
    notes.add(seen);
  }

  List<String> notes() {
    return List.copyOf(notes);
  }

  void collect(Stage stage, Writes writes) throws IOException {
    if (writes instanceof Workload workload) {
      Files.write(folder.resolve("committed.txt"), workload.committed());
    }
    save("source.txt", stage.source()::dump);
    save("store.txt", stage.store()::dump);
    save("target.txt", stage::dumpTarget);
  }

  void keep(Throwable failure) throws IOException {
    StringWriter text = new StringWriter();
    notes.forEach(note -> text.append(note).append('\n'));
    failure.printStackTrace(new PrintWriter(text));
    Files.writeString(folder.resolve("failure.txt"), text.toString());
  }

  void discard() throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  private void save(String file, Supplier<List<String>> dump) throws IOException {
    try {
      Files.write(folder.resolve(file), dump.get());
    } catch (IllegalStateException serverIsDown) {
      Files.writeString(folder.resolve(file), serverIsDown.toString());
    }
  }
}
