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
          "The most that the log may hold, such as 512M. Default: 1G, or 4G with --state.")
  @Nullable Long logBudget;

  @Option(
      names = "--no-parking",
      description =
          "Let a consumer that is away fill the budget and then hold up all others, rather than leave its changes in the binlog.")
  boolean noParking;

  CaptureBuilder applyTo(CaptureBuilder builder) {
    if (noParking) {
      builder.withoutParking();
    }
    builder.loadRate(loadRate);
    return logBudget == null ? builder : builder.logBudget(logBudget);
  }
}
