package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.Proof;
import io.sharedcapture.core.internal.statement.SourceCatalog;
import io.sharedcapture.core.internal.statement.alter.Harm;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Gap;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.row.Schemas;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries streams through all that happens to their tables besides row changes.
 *
 * <p>A table whose definition the binlog does not settle is asked for at the end of that
 * transaction. If later DDL keeps the source from proving it, the table is unknown until the reader
 * has passed that DDL, and only rows that it meets meanwhile are lost.
 */
final class Migrations {
  private static final String NO_CHANGES =
      "Its changes are missing from here until its definition is known again, because ";

  /**
   * A definition to ask for.
   *
   * @param cause a clause
   * @param notBefore where asking is worthwhile, or null for at once
   * @param refuted a definition that rows did not fit
   */
  private record Question(
      String cause,
      @Nullable TableSchema expected,
      @Nullable BinlogPlace notBefore,
      @Nullable TableSchema refuted) {}

  private final Streams streams;
  private final ActiveLoads loads;
  private final Map<SealedTable, Question> questions = new LinkedHashMap<>();

  Migrations(Streams streams, ActiveLoads loads) {
    this.streams = streams;
    this.loads = loads;
  }

  /** Takes on what a stream's last SCHEMA frame says of its table. */
  void restore(SealedTable table, SchemaSeal seal) {
    streams.setShadows(table, seal.shadows());
    if (seal.cause() == SchemaSeal.Cause.DROPPED) {
      table.state = SealedTable.State.DROPPED;
    } else if (seal.cause() == SchemaSeal.Cause.UNKNOWN) {
      table.state = SealedTable.State.UNKNOWN;
      questions.put(table, new Question("it was replaced or altered", null, null, null));
    }
  }

  void apply(Effect.OnTable effect, Outcome out) {
    SealedTable table = streams.table(effect.table());
    if (table == null) {
      return;
    } else if (effect instanceof Effect.Altered altered) {
      alter(table, altered, false, out);
    } else if (effect instanceof Effect.Replaced replaced) {
      Question earlier = questions.get(table);
      questions.put(
          table,
          new Question(
              earlier == null ? replaced.cause() : earlier.cause(),
              replaced.expected(),
              null,
              null));
    } else if (effect instanceof Effect.Shadow shadow) {
      if (streams.follow(table, shadow)) {
        table.streams.forEach(stream -> streams.restate(stream, out));
      }
    } else if (effect instanceof Effect.Truncated) {
      table.streams.forEach(
          stream -> streams.record(stream, SchemaSeal.Cause.TRUNCATED, Map.of(), out));
    } else if (table.state != SealedTable.State.DROPPED) {
      questions.remove(table);
      pause(
          table,
          SealedTable.State.DROPPED,
          waiting(
              table,
              "was dropped, or renamed away.",
              "It goes on by itself once a table has that name again."),
          out);
    }
  }

  /** Notes rows that do not fit a table's definition, or that came although it was dropped. */
  void doubt(SealedTable table) {
    if (table.state == SealedTable.State.KNOWN || table.state == SealedTable.State.DROPPED) {
      questions.putIfAbsent(
          table,
          new Question(
              "it was changed outside the binlog",
              null,
              null,
              table.isKnown() ? table.schema() : null));
    }
  }

  /** Asks for the definitions that are due at the end of a transaction. */
  void settle(SourceCatalog catalog, BinlogPlace place, Outcome out) {
    if (questions.isEmpty()) {
      return;
    }
    questions.keySet().removeIf(table -> table.streams.isEmpty());
    for (SealedTable table : List.copyOf(questions.keySet())) {
      Question question = Objects.requireNonNull(questions.get(table));
      if (question.notBefore() == null || place.hasReached(question.notBefore())) {
        questions.remove(table);
        take(table, question, catalog.definitionAt(table.schema().name(), place), out);
      }
    }
  }

  /** Takes the definition that a start boundary carries, if the streams have another or none. */
  void correct(SealedTable table, TableSchema schema, Outcome out) {
    if (!table.isKnown() || !Schemas.haveSameRows(table.schema(), schema)) {
      questions.remove(table);
      Harm harm = Harm.toRows("its definition is not the one that the binlog led to");
      alter(
          table,
          Effect.Altered.byName(table.schema(), schema, List.of(harm)),
          table.isKnown(),
          out);
    }
  }

  /** Records that a transaction's changes of a table are missing. A stretch of them is one loss. */
  void lose(SealedTable table, String cause, Outcome out) {
    Question question = questions.get(table);
    if (table.isKnown()) {
      table.streams.forEach(stream -> lose(stream, cause, out));
    } else if (table.state == SealedTable.State.UNKNOWN
        || (table.state == SealedTable.State.DROPPED && question != null)) {
      table.state = SealedTable.State.LOSING;
      String why =
          question == null
              ? "it cannot be captured as it is"
              : question.notBefore() == null
                  ? question.cause()
                  : question.cause() + ", and it was changed again before the reader got there";
      table.streams.forEach(stream -> lose(stream, NO_CHANGES + why + ".", out));
    }
  }

  void lose(Stream stream, String cause, Outcome out) {
    interrupt(stream, new Gap(Gap.Kind.LOST_CHANGES, lost(stream, cause), null), out);
  }

  private void take(SealedTable table, Question question, Proof proof, Outcome out) {
    TableSchema schema =
        proof instanceof Proof.Proven proven ? proven.schema() : question.expected();
    if (proof instanceof Proof.Refused refused) {
      pause(
          table,
          SealedTable.State.UNKNOWN,
          waiting(
              table,
              "cannot be captured as it is now. " + refused.problem().detail(),
              refused.problem().remedy()
                  + " If it does not go on by itself then, reload the subscription."),
          out);
    } else if (schema == null) {
      questions.put(
          table, new Question(question.cause(), null, ((Proof.NotBefore) proof).place(), null));
      pause(table, SealedTable.State.UNKNOWN, null, out);
    } else if (question.refuted() != null && Schemas.haveSameRows(question.refuted(), schema)) {
      pause(
          table,
          SealedTable.State.LOSING,
          waiting(
              table,
              "has rows in the binlog that do not fit its definition.",
              "Reload the subscription."),
          out);
    } else {
      alter(
          table,
          Effect.Altered.byName(table.schema(), schema, List.of(Harm.toRows(question.cause()))),
          false,
          out);
    }
  }

  private void alter(SealedTable table, Effect.Altered altered, boolean lost, Outcome out) {
    boolean resumes = !table.isKnown();
    boolean redefined = !altered.after().equals(table.schema());
    streams.reseal(table, altered.after());
    for (Stream stream : List.copyOf(table.streams)) {
      String obstacle = obstacle(stream, altered.after());
      if (obstacle != null) {
        streams.gap(stream, obstacle, out);
        continue;
      }
      TableSchema before = stream.schema();
      stream.attach(table);
      Effect.Altered seen = asSeen(altered, before, stream.schema());
      Gap.Redefinition change =
          seen.redefines(before)
              ? new Gap.Redefinition(seen.after(), seen.origins(), seen.zone())
              : null;
      boolean plain =
          seen.harms().isEmpty() && (change == null || seen.zone().equals(ZoneOffset.UTC));
      if (!plain) {
        interrupt(stream, gap(stream, seen, change, lost), out);
      }
      if (resumes) {
        resume(stream, out);
      } else if (redefined || change != null) {
        streams.record(
            stream,
            plain && change != null ? SchemaSeal.Cause.ALTERED : SchemaSeal.Cause.SEALED,
            seen.origins(),
            out);
      }
    }
  }

  private static @Nullable String obstacle(Stream stream, TableSchema after) {
    if (stream.columns.stream().anyMatch(chosen -> after.indexOf(chosen) < 0)) {
      return "A chosen column was dropped or renamed.";
    }
    return !after.hasKey()
            && stream.subscribers.stream().anyMatch(each -> each.request.existingRows())
        ? "It has lost its key, so its rows cannot be told apart."
        : null;
  }

  /**
   * Cuts an alteration down to a choice of columns. One that joins the choice brings values along.
   */
  private static Effect.Altered asSeen(
      Effect.Altered altered, TableSchema before, TableSchema after) {
    Map<String, String> origins = new HashMap<>(altered.origins());
    origins.keySet().retainAll(after.columnNames());
    List<Harm> harms = new ArrayList<>(altered.harms());
    harms.removeIf(harm -> harm.column() != null && after.indexOf(harm.column()) < 0);
    if (origins.values().retainAll(before.columnNames())) {
      harms.add(Harm.toRows("the key or a rename has brought other columns into the choice"));
    }
    return new Effect.Altered(altered.table(), after, origins, harms, altered.zone());
  }

  private static Gap gap(
      Stream stream, Effect.Altered seen, Gap.@Nullable Redefinition change, boolean lost) {
    Optional<Harm> toOld =
        seen.harms().stream()
            .filter(harm -> harm.column() == null || seen.origins().containsKey(harm.column()))
            .findFirst();
    String cause =
        toOld
            .or(() -> seen.harms().stream().findFirst())
            .map(Harm::cause)
            .orElse("a column was converted in a time zone");
    if (lost) {
      return new Gap(
          Gap.Kind.LOST_CHANGES,
          lost(stream, "Changes can be missing, because " + cause + "."),
          change);
    }
    return new Gap(
        toOld.isPresent()
            ? Gap.Kind.OLD_ROWS
            : seen.harms().isEmpty() ? Gap.Kind.CONVERTED : Gap.Kind.NEW_COLUMNS,
        new Problem(
            Reason.GAP,
            "Old rows of " + stream.schema().name() + " can have changed, because " + cause + ".",
            "Reload the subscription."),
        change);
  }

  private void interrupt(Stream stream, Gap gap, Outcome out) {
    out.add(Draft.interruption(stream.id, out.nextPosition(), out.nextPosition(), gap));
    stream.subscribers.forEach(subscriber -> loads.reseal(subscriber.id, stream.schema()));
  }

  /** Stops taking a table's rows. Its loads wait, and then start over. */
  private void pause(
      SealedTable table, SealedTable.State state, @Nullable Problem shown, Outcome out) {
    boolean goesOnLosing =
        table.state == SealedTable.State.LOSING && state == SealedTable.State.UNKNOWN;
    streams.suspend(table, goesOnLosing ? table.state : state);
    SchemaSeal.Cause cause =
        state == SealedTable.State.DROPPED ? SchemaSeal.Cause.DROPPED : SchemaSeal.Cause.UNKNOWN;
    for (Stream stream : table.streams) {
      stream.lineage = state == SealedTable.State.DROPPED ? Lineage.NONE : stream.lineage;
      out.add(Draft.pause(stream.id, out.nextPosition(), stream.seal(cause, Map.of()), shown));
      stream.subscribers.forEach(subscriber -> subscriber.loadWaits |= loads.remove(subscriber.id));
    }
  }

  private void resume(Stream stream, Outcome out) {
    out.add(
        Draft.pause(
            stream.id, out.nextPosition(), stream.seal(SchemaSeal.Cause.SEALED, Map.of()), null));
    for (Subscriber subscriber : stream.subscribers) {
      if (subscriber.loadWaits) {
        loads.put(subscriber.id, stream.schema(), new byte[0]);
      }
      subscriber.loadWaits = false;
    }
  }

  private static Problem waiting(SealedTable table, String state, String remedy) {
    return new Problem(Reason.GAP, "Table " + table.schema().name() + " " + state, remedy);
  }

  private static Problem lost(Stream stream, String cause) {
    return new Problem(
        Reason.GAP,
        "Table " + stream.schema().name() + " has a gap. " + cause,
        "All before the gap is delivered. Resume the subscription to go on with the later changes. Reload it to get its rows as well.");
  }
}
