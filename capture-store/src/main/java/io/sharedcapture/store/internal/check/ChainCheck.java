package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.storage.FrameTable.Entry;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks that no stream's chain has a hole, and that the registry knows of every barrier. It reads
 * an index a page at a time, and each page needs only a snapshot of its own.
 *
 * <p>A reader checks one page before it reads and the rest afterwards, so that starting takes no
 * longer with a long log. It stays at a page with damage, so every later start is refused.
 */
public final class ChainCheck {
  private static final int PAGE = 10_000;

  /** The last frame that was checked, or null between two rounds. */
  private volatile @Nullable Entry last;

  /**
   * Checks another page, unless the round has ended.
   *
   * @throws CaptureException naming the first thing that is missing
   */
  public void goOn(Storage store) {
    if (last != null) {
      Findings findings = new Findings();
      store.stepOfLongJob(tables -> checkOrStay(tables, findings));
      findings.refuseIfAny();
    }
  }

  /** Checks a page and moves on if nothing has been found. Returns whether a page follows then. */
  boolean checkOrStay(Tables tables, Findings findings) {
    Entry from = last;
    boolean more = check(tables, findings);
    if (findings.damage().isEmpty()) {
      return more;
    }
    last = from;
    return false;
  }

  /** Has the next page be a round's first. */
  void rewind() {
    last = null;
  }

  /** Checks a page, and returns whether another follows. */
  boolean check(Tables tables, Findings findings) {
    Entry before = Objects.requireNonNullElse(last, new Entry(Chain.ACKS, 0, 0, 0));
    List<Entry> page = tables.frames().entriesAfter(before.stream(), before.number(), PAGE);
    Map<Long, Chain> chains =
        tables.streams().find(page.stream().map(Entry::stream).collect(Collectors.toSet()));
    long stream = before.stream();
    // The frame that ended the last page may be gone by now.
    long tail = tables.frames().lastUpTo(stream, before.number());
    List<RegistryCheck.Boundary> boundaries = new ArrayList<>();
    for (Entry entry : page) {
      checkLink(entry, entry.stream() == stream ? tail : 0, chains.get(entry.stream()), findings);
      stream = entry.stream();
      tail = entry.number();
      if (entry.barrierOf() != 0) {
        boundaries.add(new RegistryCheck.Boundary(entry.barrierOf(), stream, tail));
      }
    }
    new RegistryCheck(tables, findings).checkKnown(boundaries);
    last = page.size() < PAGE ? null : page.get(PAGE - 1);
    return last != null;
  }

  private static void checkLink(Entry entry, long tail, @Nullable Chain chain, Findings findings) {
    if (chain == null) {
      findings.stream(entry.stream(), "The row of stream " + entry.stream() + " is missing.");
    } else if (entry.number() > chain.head().number()) {
      findings.frame(
          entry.stream(),
          entry.number(),
          "Frame " + entry.number() + " lies beyond its stream's head.");
    } else if (entry.number() > chain.floor().number()
        && entry.previous() != Math.max(tail, chain.floor().number())) {
      findings.missing(entry.stream(), entry.previous());
    }
  }
}
