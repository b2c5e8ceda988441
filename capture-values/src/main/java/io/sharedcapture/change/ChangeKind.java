package io.sharedcapture.change;

/** What happened to a row. */
public enum ChangeKind {
  INSERT,
  /** The row changed, perhaps in its key too: see {@link Change#keyChanged}. */
  UPDATE,
  DELETE,
  /** An existing row, read by the initial load. */
  LOAD
}
