package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.schema.TableName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that runs the start-up checks. */
final class ReaderOptions {
  @Mixin SourceOptions source = new SourceOptions();
  @Mixin StateOptions state = new StateOptions();

  @Option(
      names = "--control-table",
      paramLabel = "DB.TABLE",
      description =
          "The one table that is written on the source.%nDefault: shared_capture.markers.")
  @Nullable TableName controlTable;

  @Option(
      names = "--server-id",
      paramLabel = "NUMBER",
      description = "The reader's replica server id. Default: random.")
  @Nullable Long serverId;

  @Option(
      names = "--allow-same-server",
      description =
          "Allow the store on the source's server, which then writes each change twice and can"
              + " lose both.")
  boolean allowSameServer;

  @Option(
      names = "--allow-binlog-filter",
      description =
          "Allow a source with binlog-do-db or binlog-ignore-db. All DDL must then run with its"
              + " table's database as the default.")
  boolean allowBinlogFilter;

  /** Returns a builder that lacks only its store. */
  CaptureBuilder builder(Console console) {
    CaptureBuilder builder = SharedCapture.builder().source(source.url(console).text());
    if (controlTable != null) {
      builder.controlTable(controlTable.quoted());
    }
    if (serverId != null) {
      builder.serverId(serverId);
    }
    if (allowBinlogFilter) {
      builder.allowBinlogFilter();
    }
    return allowSameServer ? builder.allowSameServer() : builder;
  }
}
