package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Servers from Debian unstable, unpacked into the cache with their own C library. They come from
 * the mirror in the machine's apt settings, and nothing is installed or changed system-wide.
 */
final class DebianPackages {
  static final String ENTRY = "debian-mysql";

  private static final Path KEYRING = Path.of("/usr/share/keyrings/debian-archive-keyring.gpg");
  private static final Duration LIMIT = Duration.ofMinutes(10);
  private static final String APT_SETTINGS =
      """
      #clear APT::Update::Pre-Invoke;
      #clear APT::Update::Post-Invoke;
      #clear APT::Update::Post-Invoke-Success;
      #clear APT::Architectures;
      #clear APT::Default-Release;
      Dir::State "%1$s";
      Dir::State::status "%1$s/status";
      Dir::Cache "%1$s";
      Dir::Etc::SourceList "%1$s/sources.list";
      Dir::Etc::SourceParts "%1$s/none";
      Dir::Etc::Preferences "%1$s/none/preferences";
      Dir::Etc::PreferencesParts "%1$s/none";
      Acquire::Languages "none";
      Acquire::Retries "3";
      APT::Update::Error-Mode "any";
      APT::Install-Recommends "false";
      APT::Sandbox::User "root";
      """;

  private DebianPackages() {}

  static Mysqld fetch(Cache cache) {
    return program(
        cache.get(
            ENTRY,
            target -> {
              unpack(target, "mysql-server-core");
              program(target.folder());
            }));
  }

  /** Picks Debian's own archives out of lines of "component address", the likeliest first. */
  static List<String> mirrors(String indexTargets) {
    return indexTargets
        .lines()
        .filter(line -> line.startsWith("main ") && !line.contains("security"))
        .map(line -> line.substring("main ".length()))
        .distinct()
        .sorted(Comparator.comparing(address -> !address.endsWith("/debian/")))
        .toList();
  }

  /** Unpacks a package and all that it depends on. */
  static void unpack(Workspace target, String name) throws IOException {
    if (Programs.find("apt-get").isEmpty() || !Files.exists(KEYRING)) {
      throw new IllegalStateException("This machine lacks apt-get or Debian's archive keyring");
    }
    // Without release information, apt lists its sources even if it has never been updated.
    List<String> mirrors =
        mirrors(
            Programs.output(
                List.of(
                    "apt-get",
                    "indextargets",
                    "--no-release-info",
                    "--format",
                    "$(COMPONENT) $(REPO_URI)")));
    List<String> failures = new ArrayList<>();
    for (String mirror : mirrors) {
      try (Workspace apt = Workspace.temporary("apt")) {
        for (Path archive : download(apt, mirror, name)) {
          var unpack =
              new ProcessBuilder("dpkg-deb", "-x", archive.toString(), target.folder().toString());
          target.run("dpkg-deb", unpack, LIMIT);
        }
        return;
      } catch (IllegalStateException e) {
        failures.add(e.getMessage());
      }
    }
    throw new IllegalStateException(
        mirrors.isEmpty() ? "apt's sources name no Debian mirror" : String.join("\n", failures));
  }

  private static List<Path> download(Workspace apt, String mirror, String wanted)
      throws IOException {
    Path folder = apt.folder();
    for (String name : List.of("lists/partial", "archives/partial", "none")) {
      Files.createDirectories(folder.resolve(name));
    }
    Files.createFile(folder.resolve("status"));
    Files.writeString(
        folder.resolve("sources.list"),
        "deb [signed-by=%s] %s unstable main\n".formatted(KEYRING, mirror));
    Path settings = Files.writeString(folder.resolve("apt.conf"), APT_SETTINGS.formatted(folder));
    List<String> aptGet = List.of("apt-get", "-qq", "-c", settings.toString());
    apt.run("apt-get update", new ProcessBuilder(Mysqld.join(aptGet, List.of("update"))), LIMIT);
    List<String> install = List.of("install", "--download-only", wanted);
    apt.run("apt-get install", new ProcessBuilder(Mysqld.join(aptGet, install)), LIMIT);
    try (Stream<Path> files = Files.list(folder.resolve("archives"))) {
      return files.filter(file -> file.toString().endsWith(".deb")).toList();
    }
  }

  private static Mysqld program(Path root) {
    Path usr = root.resolve("usr");
    Path loader = loader(root);
    return Mysqld.probe(
        List.of(
            loader.toString(),
            "--library-path",
            String.valueOf(loader.getParent()),
            usr.resolve("sbin/mysqld").toString()),
        List.of("--basedir=" + usr));
  }

  /** The loader lies beside the libraries, in a folder named for the architecture. */
  static Path loader(Path root) {
    Path lib = root.resolve("usr/lib");
    try (Stream<Path> files = Files.find(lib, 2, (file, kind) -> kind.isRegularFile())) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("ld-linux"))
          .findFirst()
          .orElseThrow(() -> new IllegalStateException("No dynamic loader under " + lib));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
