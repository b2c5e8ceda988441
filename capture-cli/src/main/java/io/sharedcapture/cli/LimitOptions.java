package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The limits of every command that runs a reader. */
final class LimitOptions {
  @Option(
      names = "--load-rate",
      paramLabel = "ROWS",
      description = "The most rows that loads read in a second. Default: no limit.")
  long loadRate = Long.MAX_VALUE;

  @Option(
      names = "--log-budget",
      paramLabel = "SIZE",
      converter = Amounts.Bytes.class,
      description =
          "The log's size at which the reader waits, such as 512M. Default: 1G, or 4G with --state.")
  @Nullable Long logBudget;

  CaptureBuilder applyTo(CaptureBuilder builder) {
    builder.loadRate(loadRate);
    return logBudget == null ? builder : builder.logBudget(logBudget);
  }
}
