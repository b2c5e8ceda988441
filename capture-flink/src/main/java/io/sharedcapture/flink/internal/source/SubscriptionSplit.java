package io.sharedcapture.flink.internal.source;

import io.sharedcapture.change.Change;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.connector.source.SourceSplit;

/** One table's subscription, and how far the job has read it. One thread at a time has it. */
public final class SubscriptionSplit implements SourceSplit {
  /** The name in the source's list that brought it: its own, or its pattern's. */
  final String origin;

  final long id;
  final String name;
  Cursor cursor;

  /** Whether the cursor is at the subscription's end. */
  boolean ended;

  /** Whether a load is to be asked for, as soon as any present one has ended. */
  boolean reloadDue;

  /** The name of the hold on the snapshot that this was last written to; empty before the first. */
  String heldAs = "";

  /**
   * A poll has one cursor for many changes. If some of them are emitted, this is the last one's
   * version.
   */
  private long emitted;

  private final Set<String> notes = new TreeSet<>();

  SubscriptionSplit(String origin, long id, String name, Cursor cursor) {
    this.origin = origin;
    this.id = id;
    this.name = name;
    this.cursor = cursor;
  }

  /** Returns the number that tells this subscription from earlier and later ones of its name. */
  public long id() {
    return id;
  }

  public boolean isOfPattern() {
    return !origin.equals(name);
  }

  /** Returns the emitter's own state, for it to change. */
  public Set<String> notes() {
    return notes;
  }

  /** Has the table loaded again, unless another load begins first. Returns whether that is news. */
  public boolean needsReload() {
    boolean news = !reloadDue;
    reloadDue = true;
    return news;
  }

  @Override
  public String splitId() {
    return name + "#" + Long.toHexString(id);
  }

  @Override
  public String toString() {
    return splitId() + " at " + cursor;
  }

  /** Counts a change as emitted, and returns false if it was so before the job was restored. */
  boolean admit(Change change) {
    boolean fresh = change.version() > emitted;
    emitted = Math.max(emitted, change.version());
    return fresh;
  }

  /** Takes the cursor after a poll, or the one that an operator has rewound to. */
  void moveTo(Cursor next) {
    long position = next.position().value();
    if (position >= emitted || position < cursor.position().value()) {
      emitted = 0;
    }
    cursor = next;
  }

  SubscriptionSplit copy() {
    ByteWriter out = new ByteWriter();
    write(out);
    return read(new ByteReader(out.toByteArray()));
  }

  void write(ByteWriter out) {
    out.text(origin).varint(id).text(name).text(cursor.text());
    out.varint(emitted).bool(ended).bool(reloadDue).text(heldAs).list(notes, out::text);
  }

  static SubscriptionSplit read(ByteReader in) {
    var split = new SubscriptionSplit(in.text(), in.varint(), in.text(), new Cursor(in.text()));
    split.emitted = in.varint();
    split.ended = in.bool();
    split.reloadDue = in.bool();
    split.heldAs = in.text();
    split.notes.addAll(in.list(in::text));
    return split;
  }
}
