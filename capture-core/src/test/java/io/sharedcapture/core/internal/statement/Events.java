package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.binlog.EventType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Builds the bodies of QUERY events. */
final class Events {
  static final long ANSI_QUOTES = 1L << 2;
  static final long NO_BACKSLASH_ESCAPES = 1L << 20;
  static final long STRICT = 1L << 21;

  private Events() {}

  static QueryEvent query(String sql) {
    return query(sql, STRICT);
  }

  static QueryEvent query(String sql, long sqlMode) {
    return parse(body("shop", sql, sqlMode, 0));
  }

  static QueryEvent parse(byte[] body) {
    return QueryEvent.parse(new Event(EventType.QUERY, body, body.length, true, false, 0));
  }

  static byte[] body(String database, String sql, long sqlMode, int errorCode) {
    byte[] text = sql.getBytes(UTF_8);
    ByteBuffer out = ByteBuffer.allocate(200 + text.length).order(ByteOrder.LITTLE_ENDIAN);
    out.putInt(7).putInt(0).put((byte) database.length()).putShort((short) errorCode);
    out.putShort((short) 33);
    out.put((byte) 0).putInt(0);
    out.put((byte) 1).putLong(sqlMode);
    out.put((byte) 4).putShort((short) 255).putShort((short) 255).putShort((short) 255);
    out.put((byte) 17).putLong(99);
    out.put((byte) 18).putShort((short) 255);
    out.put(database.getBytes(UTF_8)).put((byte) 0).put(text);
    return Arrays.copyOf(out.array(), out.position());
  }
}
