package io.sharedcapture.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A program that a test has started, with its output in a file. */
record Program(Process process, Path log) implements AutoCloseable {
  static Program start(Path folder, String... command) throws IOException {
    Path log = Files.createTempFile(folder, "output", ".log");
    return new Program(
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start(),
        log);
  }

  String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void awaitOutput(String text) {
    Await.until(text, () -> !process.isAlive() || output().contains(text));
    assertThat(output()).contains(text);
  }

  void awaitExit(int status) throws Exception {
    assertThat(process.waitFor(Shop.PATIENCE.toSeconds(), TimeUnit.SECONDS)).as(output()).isTrue();
    assertThat(process.exitValue()).as(output()).isEqualTo(status);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
