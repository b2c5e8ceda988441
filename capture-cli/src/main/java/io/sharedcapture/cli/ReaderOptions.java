package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.CheckResult;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.CaptureStore;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that runs the start-up checks. */
final class ReaderOptions {
  @Mixin StateOptions state = new StateOptions();

  @Option(
      names = "--control-table",
      paramLabel = "DB.TABLE",
      description =
          "The one table that is written on a source without GTIDs.%nDefault: shared_capture.markers.")
  @Nullable TableName controlTable;

  @Option(
      names = "--server-id",
      paramLabel = "NUMBER",
      description = "The reader's replica server id. Default: random.")
  @Nullable Long serverId;

  @Option(
      names = "--allow-same-server",
      description = "Allow a --state that is on the source's server.")
  boolean allowSameServer;

  @Option(
      names = "--allow-binlog-filter",
      description =
          "Allow a source with binlog-do-db or binlog-ignore-db. All DDL must then run with its"
              + " table's database as the default.")
  boolean allowBinlogFilter;

  /** Checks the servers, and creates no store. */
  CheckResult check(CaptureBuilder builder, Console console) {
    return state.isNamed(console) ? builder.check(state.url(console).text()) : builder.check();
  }

  /** Creates a store that is named, once the servers are found fit. A capture sees to any other. */
  @Nullable CaptureStore createNamedStore(CaptureBuilder builder, Console console) {
    if (!state.isNamed(console)) {
      return null;
    }
    check(builder, console).requireFit();
    return state.create(console);
  }

  /** Returns a builder that lacks only a store that is named. */
  CaptureBuilder builder(Console console) {
    CaptureBuilder builder = state.source.builder(console).name(state.name(console));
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
