package io.sharedcapture.examples.demo;

import java.io.PrintStream;
import java.util.Locale;

/** Prints the story's lines, each with the time since it began. */
final class Narrator {
  private final PrintStream out;
  private final long began = System.nanoTime();

  Narrator(PrintStream out) {
    this.out = out;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  void say(String format, Object... figures) {
    out.printf(
        Locale.ROOT,
        "%5.1f s  %s%n",
        (System.nanoTime() - began) / 1e9,
        String.format(Locale.ROOT, format, figures));
  }

  static long millisSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1_000_000;
  }
}
