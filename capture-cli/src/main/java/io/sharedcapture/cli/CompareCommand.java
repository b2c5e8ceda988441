package io.sharedcapture.cli;

import io.sharedcapture.change.Row;
import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.compare.TablePair;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.json.ChangeJson;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.store.CaptureStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compare",
    description = {
      "Compare source tables with their copies, and name the keys that differ.",
      "It may run while both sides are written: a row that differs is read again until"
          + " it agrees. It counts as a difference once a running mirror has caught up, or"
          + " under --at-rest."
          + " Exits with 1 for a difference, and with 5 if rows stay undecided."
    })
final class CompareCommand implements Action {
  /** The exit status is that of the first of these that any table had. */
  private static final List<ExitCode> GRAVEST_FIRST =
      List.of(ExitCode.FOUND, ExitCode.REFUSED, ExitCode.UNDECIDED, ExitCode.OK);

  private static final Set<Reason> OF_ONE_TABLE =
      Set.of(Reason.TABLE_NOT_FOUND, Reason.TABLE_UNSUPPORTED, Reason.TARGET_UNFIT);

  @Mixin TableOptions tables = new TableOptions();
  @Mixin StateOptions state = new StateOptions();
  @Mixin TargetOptions target = new TargetOptions();
  @Mixin CopyOptions copying = new CopyOptions();

  @Option(
      names = "--target-table",
      paramLabel = "DB.TABLE",
      description = "The copy, if there is one --table and it is named differently.")
  @Nullable TableName targetTable;

  @Option(
      names = "--columns",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "COLUMN",
      description = "Compare only these and the key.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--target-column",
      paramLabel = "COLUMN=NAME",
      description = "What a column is called in the copy. Repeatable.")
  Map<String, String> targetColumns = new HashMap<>();

  @Option(
      names = "--max-keys",
      paramLabel = "COUNT",
      description = "Leave a table after this many differing keys. Default: 100.")
  int maxKeys = 100;

  @Option(
      names = "--at-rest",
      description = "Nothing is on its way to the copies, so a row that stays different counts.")
  boolean atRest;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long a row is tried before it is undecided. Default: 30s.")
  Duration timeout = Duration.ofSeconds(30);

  @Override
  public ExitCode run(Console console) {
    List<TableName> names = tables.names();
    if (targetTable != null && (names.size() > 1 || !tables.patterns().isEmpty())) {
      throw UsageErrors.invalid(
          "--target-table names the copy of one table.", "Give a single --table with it.");
    }
    ServerUrl origin = state.source.url(console);
    Target copies = target.server(console);
    Substitutes substitutes = copying.substitutes(copies);
    Optional<String> tenantColumn = copying.tenantColumn();
    String database = copies.database();
    Set<ExitCode> outcomes = new HashSet<>();
    try (CaptureStore store = atRest ? null : mirrorsStore(console)) {
      for (TableName table : tables.namesOn(origin)) {
        TableName copy = targetTable != null ? targetTable : new TableName(database, table.table());
        TableComparer comparer = comparer(origin, copies).withSubstitutes(substitutes);
        TableComparer chosen =
            store == null ? comparer : new Backlog(origin, store, table, console).guard(comparer);
        outcomes.add(
            compare(
                chosen, new TablePair(table, copy, columns, targetColumns, tenantColumn), console));
      }
    }
    return GRAVEST_FIRST.stream().filter(outcomes::contains).findFirst().orElseThrow();
  }

  /** Each table gets its own, with the passwords of that moment. */
  private TableComparer comparer(ServerUrl origin, Target copies) {
    TableComparer comparer =
        TableComparer.between(origin.text(), copies.text())
            .withKeyLimit(maxKeys)
            .withTimeout(timeout);
    return atRest ? comparer.withCatchUp(limit -> {}) : comparer;
  }

  /** Tables can be compared without a mirror, so the source need not have a store. */
  private @Nullable CaptureStore mirrorsStore(Console console) {
    try {
      return state.openToRead(console);
    } catch (CaptureException e) {
      if (state.isNamed(console) || e.reason() == Reason.INVALID_ARGUMENT) {
        throw e;
      }
      return null;
    }
  }

  private static ExitCode compare(TableComparer comparer, TablePair pair, Console console) {
    Comparison result;
    try {
      result = comparer.compare(pair);
    } catch (CaptureException e) {
      if (!OF_ONE_TABLE.contains(e.reason())) {
        throw e;
      }
      console.say(pair.source() + " not compared: " + Wording.of(e.problem()));
      return ExitCode.REFUSED;
    }
    console.say(pair.source() + " " + Wording.of(result.verdict()) + ": " + summary(result));
    result.differences().forEach(each -> print(Wording.of(each.kind()), each.key(), console));
    result
        .undecided()
        .forEach(
            each -> print("undecided, last seen " + Wording.of(each.kind()), each.key(), console));
    return switch (result.verdict()) {
      case EQUAL -> ExitCode.OK;
      case DIFFERENT -> ExitCode.FOUND;
      case UNDECIDED -> ExitCode.UNDECIDED;
    };
  }

  private static String summary(Comparison result) {
    String rows = Wording.count(result.sourceRows(), "row");
    if (result.verdict() == Comparison.Verdict.EQUAL) {
      return rows;
    }
    String keys = Wording.count(result.differences().size() + result.undecided().size(), "key");
    return result.complete()
        ? keys + " in " + rows
        : "more than the " + keys + " shown; stopped after " + rows;
  }

  private static void print(String word, Row key, Console console) {
    console.say("  " + word + " " + ChangeJson.of(key));
  }
}
