package io.sharedcapture.store.internal.frame;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.values.internal.bytes.ByteWriter;

/**
 * Writes the content of GROUP and SNAPSHOT frames: transactions, each followed by its runs of rows.
 *
 * <p>A run names its rows by their ordinal in the transaction, so runs can be written and staged
 * before the transaction has positions. A frame with a piece holds the transaction alone, and its
 * piece the runs.
 */
public final class GroupWriter {
  static final int ORIGIN = 1;
  static final int TRANSACTION = 2;
  static final int INSERT = 3;
  static final int UPDATE = 4;
  static final int DELETE = 5;
  static final int LOAD = 6;
  static final int CASCADE = 7;
  static final Commit BEFORE_FIRST = new Commit("", 0, 0, 0, 0);

  private final ByteWriter out;
  private Commit last = BEFORE_FIRST;

  public GroupWriter() {
    this(0);
  }

  /** Creates a writer with room for about so many bytes. */
  public GroupWriter(int expectedBytes) {
    out = new ByteWriter(256 + expectedBytes + expectedBytes / 4);
  }

  /** Begins a transaction, unless it is the one that is being written. */
  public void transaction(Commit commit) {
    if (commit.firstPosition() == last.firstPosition()) {
      return;
    }
    if (!commit.origin().equals(last.origin())) {
      out.u8(ORIGIN).text(commit.origin());
    }
    out.u8(TRANSACTION)
        .varint(commit.firstPosition() - last.firstPosition())
        .varint(commit.positions())
        .signedVarint(commit.number() - last.number())
        .signedVarint(commit.firstPosition() - commit.micros());
    last = commit;
  }

  /** Writes {@code count} changes of one kind: their row images, two for each update. */
  public void run(ChangeKind kind, long ordinal, int count, byte[] images, int start, int end) {
    int tag =
        switch (kind) {
          case INSERT -> INSERT;
          case UPDATE -> UPDATE;
          case DELETE -> DELETE;
          case LOAD -> LOAD;
        };
    out.u8(tag).varint(ordinal).varint(count).raw(images, start, end - start);
  }

  /** Writes a cascade, which takes one position: a {@link CascadeHeading} and its images. */
  public void cascade(long ordinal, byte[] record, int start, int end) {
    out.u8(CASCADE).varint(ordinal).varint(1).varint(end - start).raw(record, start, end - start);
  }

  public ByteWriter content() {
    return out;
  }
}
