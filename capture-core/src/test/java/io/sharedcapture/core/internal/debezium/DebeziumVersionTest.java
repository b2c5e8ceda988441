package io.sharedcapture.core.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DebeziumVersionTest {
  @Test
  void anOlderDebeziumIsNamedWithTheVersionThatIsNeeded(@TempDir Path jar) throws IOException {
    String file = "io/debezium/connector/mysql/build.version";
    assertThat(getClass().getClassLoader().getResource(file)).as("the real jar has it").isNotNull();
    assertThat(DebeziumVersion.check(getClass().getClassLoader())).isEmpty();
    Files.createDirectories(jar.resolve(file).getParent());
    try (var host = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      Files.writeString(jar.resolve(file), "version=3.2.4.Final");
      assertThat(DebeziumVersion.check(host).orElseThrow().detail())
          .contains("3.2.4.Final", "3.7 or later");

      Files.writeString(jar.resolve(file), "version=3.10.0.Final");
      assertThat(DebeziumVersion.check(host)).isEmpty();
    }
  }
}
