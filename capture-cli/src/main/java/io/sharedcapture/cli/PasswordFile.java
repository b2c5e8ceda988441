package io.sharedcapture.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A file with a password, which is read again for each connection so that it can be rotated. */
final class PasswordFile {
  private final Path file;
  private String last;

  PasswordFile(Path file, String option) {
    this.file = file;
    // The name is left out: it may be the password itself.
    this.last =
        read()
            .orElseThrow(
                () ->
                    UsageErrors.invalid(
                        "The file given to " + option + " cannot be read as UTF-8 text.",
                        "Check its path and its permissions."));
  }

  /** A pipe can be read only once, and a file that is being replaced may be missing or empty. */
  synchronized String password() {
    if (Files.isRegularFile(file)) {
      last = read().filter(text -> !text.isEmpty()).orElse(last);
    }
    return last;
  }

  private Optional<String> read() {
    try {
      return Optional.of(Files.readString(file).replaceFirst("\\r?\\n\\z", ""));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
