package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the folder with {@code initdb} and {@code postgres}: installed, else fetched into a cache.
 */
final class PostgresFinder {
  private static final int OLDEST = 15;
  private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");
  private static final String DEBIAN = "debian-postgresql";
  private static final String CONDA = "conda-postgresql";

  /** Root's home is closed to the user that the server then runs as. */
  private static final Path CACHE_OF_ROOT = Path.of("/var/cache/shared-capture");

  private PostgresFinder() {}

  static Optional<Path> installed() {
    Stream<Path> onPath = Programs.find("initdb").map(Path::getParent).stream();
    return Stream.concat(onPath, debianFolders(Path.of("/")).stream())
        .filter(PostgresFinder::isUsable)
        .findFirst();
  }

  static Path fetched() {
    Cache cache = new Cache(LocalPostgres.isRoot() ? CACHE_OF_ROOT : Settings.current().cache());
    List<Function<Cache, Path>> origins =
        cache.has(CONDA)
            ? List.of(PostgresFinder::fromConda)
            : List.of(PostgresFinder::fromDebian, PostgresFinder::fromConda);
    var failures = new StringBuilder();
    for (Function<Cache, Path> origin : origins) {
      try {
        return origin.apply(cache);
      } catch (IllegalStateException | UncheckedIOException e) {
        failures.append("- ").append(e.getMessage()).append('\n');
      }
    }
    throw new IllegalStateException(
        """
        No PostgreSQL %s or later is to be had for the tests. Do one of these:
        - install PostgreSQL, and put its initdb on the PATH
        - install and start Docker
        - install micromamba
        What was tried:
        %s"""
            .formatted(OLDEST, failures));
  }

  static Path fromDebian(Cache cache) {
    Path root =
        cache.get(
            DEBIAN,
            target -> {
              DebianPackages.unpack(target, "postgresql");
              Path programs = required(debianFolders(target.folder()).stream());
              // Each starts the other by its name, so that name must lead through the loader.
              for (String name : List.of("initdb", "postgres")) {
                launchThroughLoader(programs, name, DebianPackages.loader(target.folder()));
              }
              publish(target, programs);
            });
    return required(debianFolders(root).stream());
  }

  private static Path fromConda(Cache cache) {
    return cache
        .get(
            CONDA,
            target -> {
              CondaPackages.install(target, "postgresql>=" + OLDEST, false);
              publish(target, target.folder().resolve("env/bin"));
            })
        .resolve("env/bin");
  }

  private static void launchThroughLoader(Path folder, String name, Path loader)
      throws IOException {
    Path program = folder.resolve(name);
    Files.move(program, folder.resolve(name + ".real"));
    Files.writeString(
        program,
        """
        #!/bin/sh
        loader="${0%%/*}/%s"
        exec "$loader" --library-path "${loader%%/*}" --argv0 "$0" "$0.real" "$@"
        """
            .formatted(folder.relativize(loader)));
    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private static void publish(Workspace target, Path programs) throws IOException {
    Files.setPosixFilePermissions(target.folder(), PosixFilePermissions.fromString("rwxr-xr-x"));
    required(Stream.of(programs).filter(PostgresFinder::isUsable));
  }

  private static Path required(Stream<Path> folders) {
    return folders
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("The package has no server that runs here"));
  }

  /** Returns the folders of the versions under a root, the newest first. */
  private static List<Path> debianFolders(Path root) {
    try (Stream<Path> versions = Files.list(root.resolve("usr/lib/postgresql"))) {
      return versions.sorted(Comparator.reverseOrder()).map(each -> each.resolve("bin")).toList();
    } catch (IOException none) {
      return List.of();
    }
  }

  private static boolean isUsable(Path programs) {
    try {
      Matcher version =
          VERSION.matcher(
              Programs.output(List.of(programs.resolve("postgres").toString(), "--version")));
      return version.find() && Integer.parseInt(version.group(1)) >= OLDEST;
    } catch (IllegalStateException missingOrBroken) {
      return false;
    }
  }
}
