package io.sharedcapture.testkit.matrix;

/** What a case can set for the children that it starts from then on. */
enum Setting {
  COMMIT_LIMIT(100_000),
  BATCH_LIMIT(10_000),
  LOG_BUDGET(1 << 30),
  REPLAY_SECONDS(3600),
  /** Long, so that a server ends no session that a fault holds, however slow the machine is. */
  LEASE_SECONDS(120),
  CHUNK_ROWS(1000),
  RETRY_LIMIT(Integer.MAX_VALUE),
  SOURCE_TIMEOUT_MILLIS(120_000),
  STORE_TIMEOUT_MILLIS(120_000),
  // The rest are switches, which 1 turns on.
  REFUSE_IF_OWNED(0),
  WITHOUT_PARKING(0),
  ALLOW_SAME_SERVER(0),
  /** Where the sink comes without checkpoint code, the host keeps its cursors in a table. */
  HOST_CHECKPOINT(0),
  TRACE_ENGINE(0);

  private static final String PREFIX = "matrix.";

  private final int standard;

  Setting(int standard) {
    this.standard = standard;
  }

  String jvmOption(int value) {
    return "-D" + PREFIX + name() + "=" + value;
  }

  /** Returns the value that this child was started with. */
  int value() {
    return Integer.getInteger(PREFIX + name(), standard);
  }

  boolean isOn() {
    return value() == 1;
  }
}
