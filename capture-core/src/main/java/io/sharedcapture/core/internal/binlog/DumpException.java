package io.sharedcapture.core.internal.binlog;

import java.io.IOException;

/** The source has ended the dump with an error. */
public final class DumpException extends IOException {
  private static final long serialVersionUID = 1;
  private static final int CANNOT_READ_BINLOG = 1236;

  private final int code;

  public DumpException(int code, String message) {
    super(message);
    this.code = code;
  }

  public boolean isServerIdClash() {
    return String.valueOf(getMessage()).contains("same server_uuid/server_id");
  }

  /** Returns whether the source cannot send what was asked for. */
  public boolean isUnreadableBinlog() {
    return code == CANNOT_READ_BINLOG && !isServerIdClash();
  }
}
