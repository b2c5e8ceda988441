package io.sharedcapture.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.testkit.internal.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An initialized data directory in the cache. Copying it is far quicker than initializing. */
record DataTemplate(Path folder) {
  /** Options whose value is fixed when a data directory is initialized. */
  private static final Pattern FIXED_AT_INITIALIZATION =
      Pattern.compile("--(lower.case.table.names|innodb.page.size|innodb.data.file.path)(=.*)?");

  private static final Pattern CERTIFICATE = Pattern.compile("(ca|server|client)\\b.*\\.pem");

  static DataTemplate of(Mysqld mysqld, List<String> options, Cache cache) {
    List<String> fixed =
        options.stream().filter(FIXED_AT_INITIALIZATION.asMatchPredicate()).toList();
    String name = "data-" + UUID.nameUUIDFromBytes((mysqld.banner() + fixed).getBytes(UTF_8));
    return new DataTemplate(
        cache.get(name, workspace -> initialize(mysqld, fixed, workspace)).resolve("data"));
  }

  private static void initialize(Mysqld mysqld, List<String> fixed, Workspace workspace) {
    List<String> options =
        List.of(
            "--initialize-insecure",
            "--datadir=" + workspace.folder().resolve("data"),
            "--loose-innodb-redo-log-capacity=8M",
            "--innodb-doublewrite=0");
    workspace.run(
        "mysqld --initialize", mysqld.command(Mysqld.join(options, fixed)), Duration.ofMinutes(10));
  }

  /** Copies all but the server's UUID and, if asked, its certificates: it makes new ones. */
  void copyTo(Path target, boolean ownCa) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        String name = folder.relativize(file).toString();
        if (!name.equals("auto.cnf") && !(ownCa && CERTIFICATE.matcher(name).matches())) {
          Files.copy(file, target.resolve(name));
        }
      }
    }
  }
}
