package io.sharedcapture.testkit.server;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** Finds a MySQL program: the one that the user names, else one fetched into the cache. */
final class MysqldFinder {
  private record Origin(String name, String entry, Supplier<Mysqld> fetch) {}

  private MysqldFinder() {}

  static Mysqld find(Settings settings) {
    return settings.mysqld().map(path -> named(path, settings)).orElseGet(() -> fetched(settings));
  }

  private static Mysqld named(String path, Settings settings) {
    try {
      Mysqld mysqld = Mysqld.probe(List.of(path), List.of());
      return settings.version().map(mysqld::require).orElse(mysqld);
    } catch (IllegalStateException e) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "Cannot use " + path + ". " + e.getMessage(),
          "Set %s to the mysqld of MySQL %s, or leave it unset."
              .formatted(
                  Settings.describe(Settings.MYSQLD), settings.version().orElse("8.0 or later")));
    }
  }

  private static Mysqld fetched(Settings settings) {
    var cache = new Cache(settings.cache());
    String series = settings.versionToFetch();
    List<Origin> origins = origins(cache, series);
    origins.sort(Comparator.comparing(origin -> !cache.has(origin.entry())));
    var failures = new StringBuilder();
    for (Origin origin : origins) {
      try {
        return origin.fetch().get().require(series);
      } catch (IllegalStateException | UncheckedIOException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        failures.append("- ").append(origin.name()).append(": ").append(e.getMessage());
        failures.append('\n');
      }
    }
    throw new IllegalStateException(
        """
        No MySQL %s is to be had for the tests. Do one of these:
        - install MySQL, and set %s to its mysqld
        - install and start Docker
        - install micromamba (on Arm Linux, also qemu-user and libc6-amd64-cross)
        What was tried:
        - Docker: no engine runs on this machine
        %s"""
            .formatted(series, Settings.describe(Settings.MYSQLD), failures));
  }

  private static List<Origin> origins(Cache cache, String series) {
    List<Origin> origins = new ArrayList<>();
    if (series.equals(Settings.NEWEST)) {
      origins.add(
          new Origin("Debian unstable", DebianPackages.ENTRY, () -> DebianPackages.fetch(cache)));
    }
    origins.add(conda("conda-forge", cache, series, false));
    if (CondaPackages.mayEmulate()) {
      origins.add(conda("conda-forge under qemu-user", cache, series, true));
    }
    return origins;
  }

  private static Origin conda(String name, Cache cache, String series, boolean emulated) {
    return new Origin(
        name,
        CondaPackages.entry(series, emulated),
        () -> CondaPackages.fetch(cache, series, emulated));
  }
}
