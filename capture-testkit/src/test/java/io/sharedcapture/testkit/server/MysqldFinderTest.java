package io.sharedcapture.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MysqldFinderTest {
  private static final String MYSQL_84 = "mysqld  Ver 8.4.2 for Linux on x86_64 (conda-forge)";

  @TempDir Path folder;

  @Test
  void aPropertyWinsOverTheEnvironment() throws IOException {
    Settings settings =
        Settings.read(
            Map.of("sharedcapture.mysqld", printing(MYSQL_84))::get,
            Map.of("SHARED_CAPTURE_MYSQLD", "absent", "SHARED_CAPTURE_GTID", "OFF")::get);

    assertThat(MysqldFinder.find(settings).banner()).isEqualTo(MYSQL_84);
    assertThat(settings.gtids()).isFalse();
  }

  @Test
  void mariaDbAndOldServersAreRefused() throws IOException {
    assertRefused(
        Map.of("SHARED_CAPTURE_MYSQLD", printing("mysqld  Ver 10.11.6-MariaDB-0+deb12u1")),
        "This is MariaDB");
    assertRefused(
        Map.of("SHARED_CAPTURE_MYSQLD", printing("mysqld  Ver 5.7.44 for Linux")),
        "older than MySQL 8.0");
  }

  @Test
  void aNamedServerMustExistAndHaveTheChosenVersion() throws IOException {
    assertRefused(
        Map.of("SHARED_CAPTURE_MYSQLD", folder.resolve("absent").toString()), "Cannot use");
    assertRefused(
        Map.of("SHARED_CAPTURE_MYSQLD", printing(MYSQL_84), "SHARED_CAPTURE_MYSQL_VERSION", "8.0"),
        "This is MySQL 8.4, but 8.0 is wanted");
  }

  @Test
  void anUnknownVersionIsRefusedWithTheChoices() {
    assertRefused(Map.of("SHARED_CAPTURE_MYSQL_VERSION", "5.7"), "8.0, 8.4, 9");
  }

  @Test
  void withNoMySqlToBeHadTheFailureSaysWhatToInstall() throws IOException {
    String unusableCache = Files.createFile(folder.resolve("file")).toString();

    assertThatThrownBy(() -> find(Map.of("XDG_CACHE_HOME", unusableCache)))
        .hasMessageContainingAll(
            "No MySQL 9", "SHARED_CAPTURE_MYSQLD", "Docker", "micromamba", unusableCache);
  }

  @Test
  void debiansOwnArchiveIsPreferredAmongTheMachinesSources() {
    String targets =
        """
        main file:/vendor/
        stable file:/other/debian/
        main file:/debian-security/
        main file:/mirror/debian/
        main file:/mirror/debian/
        """;

    assertThat(DebianPackages.mirrors(targets))
        .containsExactly("file:/mirror/debian/", "file:/vendor/");
  }

  private static void assertRefused(Map<String, String> environment, String words) {
    assertThatThrownBy(() -> find(environment))
        .isInstanceOf(CaptureException.class)
        .hasMessageContaining(words);
  }

  private static void find(Map<String, String> environment) {
    MysqldFinder.find(Settings.read(name -> null, environment::get));
  }

  private String printing(String banner) throws IOException {
    Path script = Files.createTempFile(folder, "mysqld", "");
    Files.writeString(script, "#!/bin/sh\necho '" + banner + "'\n");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    return script.toString();
  }
}
