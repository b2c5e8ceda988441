package io.sharedcapture.store.internal.frame;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SourceTransaction;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Steps through the changes that {@link GroupWriter} wrote, without decoding their values. */
public final class GroupReader {
  private final RowLayout layout;
  private final long lastPosition;
  private ByteReader in;
  private @Nullable ByteReader piece;

  private String origin = "";
  private Commit commit = GroupWriter.BEFORE_FIRST;
  private @Nullable SourceTransaction transaction;
  private ChangeKind kind = ChangeKind.INSERT;
  private boolean cascade;
  private int leftInRun;
  private long position;
  private int start;
  private int middle;

  public GroupReader(Frame frame, byte @Nullable [] piecePayload, RowLayout layout) {
    this.layout = layout;
    this.lastPosition = frame.header().lastPosition();
    this.in = frame.content();
    this.piece = piecePayload == null ? null : Payloads.unpack(piecePayload);
  }

  /** Moves to the next change, and returns whether there is one. */
  public boolean next() {
    if (leftInRun > 0) {
      position++;
    } else if (!nextRun()) {
      return false;
    }
    leftInRun--;
    if (cascade) {
      start = in.skip(in.count());
      return position <= lastPosition;
    }
    start = in.offset();
    middle = skipImage();
    if (kind == ChangeKind.UPDATE) {
      skipImage();
    }
    return position <= lastPosition;
  }

  public long position() {
    return position;
  }

  public Commit commit() {
    return commit;
  }

  /** Returns the bytes of the change's row images. */
  public int size() {
    return in.offset() - start;
  }

  /** Returns whether it stands at a cascade rather than a change. */
  public boolean isCascade() {
    return cascade;
  }

  public TableEvent.Cascaded cascade(String subscription, boolean duringLoad) {
    ByteReader record = new ByteReader(in.array(), start, in.offset());
    CascadeHeading heading = CascadeHeading.read(record).seen(duringLoad);
    return new TableEvent.Cascaded(
        subscription,
        layout.schema(),
        position,
        commit.toTransaction(),
        duringLoad,
        heading.parent(),
        heading.matches(record),
        heading.onward(),
        Optional.of(heading.doubt()).filter(doubt -> !doubt.isEmpty()));
  }

  public Change change(String subscription, boolean duringLoad) {
    if (transaction == null) {
      transaction = commit.toTransaction();
    }
    Row first = layout.row(in.array(), start, middle);
    Row before = kind == ChangeKind.UPDATE || kind == ChangeKind.DELETE ? first : null;
    Row after =
        switch (kind) {
          case INSERT, LOAD -> first;
          case UPDATE -> layout.row(in.array(), middle, in.offset());
          case DELETE -> null;
        };
    return new Change(subscription, kind, before, after, transaction, position, duringLoad);
  }

  private int skipImage() {
    in.skip(layout.end(in.array(), in.offset(), in.limit()) - (long) in.offset());
    return in.offset();
  }

  private boolean nextRun() {
    while (leftInRun == 0) {
      if (in.remaining() > 0) {
        readRecord();
      } else if (piece != null) {
        in = piece;
        piece = null;
      } else {
        return false;
      }
    }
    return true;
  }

  private void readRecord() {
    int tag = in.u8();
    cascade = tag == GroupWriter.CASCADE;
    switch (tag) {
      case GroupWriter.ORIGIN -> origin = in.text();
      case GroupWriter.TRANSACTION -> readTransaction();
      case GroupWriter.INSERT -> readRun(ChangeKind.INSERT);
      case GroupWriter.UPDATE -> readRun(ChangeKind.UPDATE);
      case GroupWriter.DELETE, GroupWriter.CASCADE -> readRun(ChangeKind.DELETE);
      case GroupWriter.LOAD -> readRun(ChangeKind.LOAD);
      default -> throw new MalformedBytesException("unknown record in a group");
    }
  }

  private void readTransaction() {
    long firstPosition = commit.firstPosition() + in.varint();
    long positions = in.varint();
    long number = commit.number() + in.signedVarint();
    commit =
        new Commit(origin, number, firstPosition - in.signedVarint(), firstPosition, positions);
    transaction = null;
  }

  private void readRun(ChangeKind runKind) {
    long ordinal = in.varint();
    leftInRun = in.count();
    if (ordinal < 0
        || ordinal + leftInRun > commit.positions()
        || commit.firstPosition() + ordinal <= position) {
      throw new MalformedBytesException("a run lies outside its transaction or out of order");
    }
    kind = runKind;
    position = commit.firstPosition() + ordinal;
  }
}
