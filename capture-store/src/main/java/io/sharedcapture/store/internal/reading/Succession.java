package io.sharedcapture.store.internal.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.storage.CursorTable;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.Digest;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The number under which a reader claims. Readers of one identity share its upper half, and each
 * displaces the others once, so that one which has been displaced does not take its claims back.
 */
final class Succession {
  private final long runner;
  private final boolean displaces;
  private final Set<Long> tried = new HashSet<>();

  Succession(@Nullable String identity) {
    displaces = identity != null;
    runner =
        identity == null
            ? RandomIds.next()
            : (new ByteReader(Digest.of(identity.getBytes(UTF_8)).bytes()).bigEndian(4)
                    >>> 1
                    << Integer.SIZE)
                | Integer.toUnsignedLong((int) RandomIds.next());
  }

  long runner() {
    return runner;
  }

  /**
   * Claims those of these subscriptions that no live process has, or an earlier reader of its
   * identity.
   */
  int claim(CursorTable cursors, Collection<Long> ids, String lock) {
    if (displaces) {
      cursors.find(ids.stream().filter(id -> !tried.contains(id)).toList()).values().stream()
          .filter(row -> row.runner() >>> Integer.SIZE == runner >>> Integer.SIZE)
          .collect(
              Collectors.groupingBy(
                  CursorRow::runner,
                  Collectors.mapping(CursorRow::subscription, Collectors.toList())))
          .forEach((earlier, held) -> cursors.unclaim(held, earlier));
    }
    int claimed = cursors.claim(ids, lock, runner);
    if (displaces) {
      tried.addAll(ids);
    }
    return claimed;
  }
}
