package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Servers from conda-forge, which micromamba installs into the cache. */
final class CondaPackages {
  private static final Path X86_LIBRARIES = Path.of("/usr/x86_64-linux-gnu");
  private static final Duration LIMIT = Duration.ofMinutes(10);

  private CondaPackages() {}

  static String entry(String series, boolean emulated) {
    return "conda-mysql-" + series + (emulated ? "-linux-64" : "");
  }

  /** Whether an x86-64 build is worth trying when there is none for this machine. */
  static boolean mayEmulate() {
    return System.getProperty("os.name").equals("Linux")
        && System.getProperty("os.arch").equals("aarch64");
  }

  /** Gets the build for this machine, or the x86-64 build to run under qemu-user. */
  static Mysqld fetch(Cache cache, String series, boolean emulated) {
    List<String> emulator = emulated ? emulator() : List.of();
    Path folder =
        cache.get(
            entry(series, emulated),
            target -> {
              install(target, "mysql-server=" + series, emulated);
              program(target.folder(), emulator);
            });
    return program(folder, emulator);
  }

  private static List<String> emulator() {
    return Programs.find("qemu-x86_64")
        .filter(qemu -> Files.isDirectory(X86_LIBRARIES))
        .map(qemu -> List.of(qemu.toString(), "-L", X86_LIBRARIES.toString()))
        .orElseThrow(
            () -> new IllegalStateException("This machine lacks qemu-user or libc6-amd64-cross"));
  }

  /** Installs a package, given with its version, into the folder {@code env}. */
  static void install(Workspace target, String wanted, boolean emulated) {
    Path micromamba =
        Programs.find("micromamba")
            .orElseThrow(() -> new IllegalStateException("micromamba is not on the PATH"));
    var create =
        new ProcessBuilder(
            micromamba.toString(),
            "create",
            "--yes",
            "--quiet",
            "--prefix=" + target.folder().resolve("env"),
            "--override-channels",
            "--channel=conda-forge",
            wanted);
    if (emulated) {
      create.command().add("--platform=linux-64");
      create.environment().putIfAbsent("CONDA_OVERRIDE_GLIBC", "2.28");
    }
    target.run("micromamba", create, LIMIT);
  }

  private static Mysqld program(Path folder, List<String> emulator) {
    Path prefix = folder.resolve("env");
    return Mysqld.probe(
        Mysqld.join(emulator, List.of(prefix.resolve("bin/mysqld").toString())),
        List.of("--basedir=" + prefix));
  }
}
