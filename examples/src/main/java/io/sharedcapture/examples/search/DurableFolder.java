package io.sharedcapture.examples.search;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Named texts on a POSIX file system. A write is whole or absent, and on disk when it returns. */
record DurableFolder(Path path) {
  private static final String SUFFIX = ".txt";

  static DurableFolder open(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      sync(Files.createDirectories(path).resolve(".."));
    }
    return new DurableFolder(path);
  }

  void write(String name, String text) throws IOException {
    Path draft = Files.writeString(path.resolve(name + ".draft"), text);
    sync(draft);
    Files.move(draft, path.resolve(name + SUFFIX), ATOMIC_MOVE);
    sync(path);
  }

  void delete(String name) throws IOException {
    Files.deleteIfExists(path.resolve(name + SUFFIX));
    sync(path);
  }

  void clear() throws IOException {
    for (Path file : files()) {
      Files.delete(file);
    }
    sync(path);
  }

  Optional<String> read(String name) throws IOException {
    return read(path.resolve(name + SUFFIX));
  }

  private static Optional<String> read(Path file) throws IOException {
    try {
      return Optional.of(Files.readString(file));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  List<String> readAll() throws IOException {
    List<String> texts = new ArrayList<>();
    for (Path file : files()) {
      read(file).ifPresent(texts::add);
    }
    return texts;
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(file -> file.toString().endsWith(SUFFIX)).sorted().toList();
    }
  }

  private static void sync(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      channel.force(true);
    }
  }
}
