package io.sharedcapture.testkit.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sharedcapture.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Folders that are made once and shared by all of a user's JVMs. An entry is a link, created only
 * when its folder is complete. The folder itself never moves, as a conda environment cannot.
 */
record Cache(Path root) {
  /** Makes an entry's content in the workspace's folder. */
  interface Filler {
    void fill(Workspace workspace) throws IOException;
  }

  boolean has(String name) {
    return Files.isDirectory(root.resolve(name));
  }

  /** Returns an entry's folder, after filling it or waiting for whoever does. */
  Path get(String name, Filler filler) {
    try {
      if (!has(name)) {
        // A file lock excludes other JVMs but not other threads.
        synchronized (Cache.class) {
          fillOnce(name, filler);
        }
      }
      return root.resolve(name).toRealPath();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot fill " + root.resolve(name) + "; XDG_CACHE_HOME moves the cache: " + e, e);
    }
  }

  private void fillOnce(String name, Filler filler) throws IOException {
    Files.createDirectories(root);
    try (FileChannel lock = FileChannel.open(root.resolve(name + ".lock"), CREATE, WRITE)) {
      lock.lock();
      if (has(name)) {
        return;
      }
      try (Workspace workspace = Workspace.in(root, name)) {
        filler.fill(workspace);
        workspace.keepFolder();
        Files.deleteIfExists(root.resolve(name));
        Files.createSymbolicLink(root.resolve(name), workspace.folder().getFileName());
      }
    }
  }
}
