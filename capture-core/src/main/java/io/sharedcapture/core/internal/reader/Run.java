package io.sharedcapture.core.internal.reader;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.store.internal.frame.GroupWriter;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one row event, for one stream.
 *
 * @param kind null for a cascade, whose record stands in place of the images
 * @param ordinal the place of the first of them in their transaction
 * @param images their row images, from {@code start} to {@code end}
 */
record Run(
    Stream stream,
    @Nullable ChangeKind kind,
    long ordinal,
    int count,
    byte[] images,
    int start,
    int end) {
  int size() {
    return end - start;
  }

  long lastOrdinal() {
    return ordinal + count - 1;
  }

  void writeTo(GroupWriter writer) {
    if (kind == null) {
      writer.cascade(ordinal, images, start, end);
    } else {
      writer.run(kind, ordinal, count, images, start, end);
    }
  }
}
