package io.sharedcapture.core.internal.reader;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.store.internal.frame.GroupWriter;

/**
 * The changes of one row event, for one stream.
 *
 * @param ordinal the place of the first of them in their transaction
 * @param images their row images, from {@code start} to {@code end}
 */
record Run(
    Stream stream, ChangeKind kind, long ordinal, int count, byte[] images, int start, int end) {
  int size() {
    return end - start;
  }

  long lastOrdinal() {
    return ordinal + count - 1;
  }

  void writeTo(GroupWriter writer) {
    writer.run(kind, ordinal, count, images, start, end);
  }
}
