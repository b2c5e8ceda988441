package io.sharedcapture.flink.internal.source;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.List;
import java.util.Set;

/**
 * What the enumerator keeps in a checkpoint.
 *
 * @param known every name in the source's list that has been looked up, and every table found for
 *     it
 * @param unassigned the splits that no reader has yet
 */
record EnumeratorState(Set<Known> known, List<SubscriptionSplit> unassigned) {
  static final EnumeratorState NONE = new EnumeratorState(Set.of(), List.of());

  /** A subscription that the job has met, and the name in the source's list that brought it. */
  record Known(String origin, String name, long id) {}

  void write(ByteWriter out) {
    out.list(known, each -> out.text(each.origin()).text(each.name()).varint(each.id()));
    out.list(unassigned, split -> split.write(out));
  }

  static EnumeratorState read(ByteReader in) {
    return new EnumeratorState(
        Set.copyOf(in.list(() -> new Known(in.text(), in.text(), in.varint()))),
        in.list(() -> SubscriptionSplit.read(in)));
  }
}
