package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.binlog.EventType;
import io.sharedcapture.values.internal.bytes.ByteReader;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** A statement as the binlog holds it: its bytes, and the session settings that give them sense. */
public final class QueryEvent {
  private static final int DATABASE_LENGTH_AT = 8;
  private static final int STATUS_LENGTH_AT = 11;
  private static final int FIXED_PART = 13;
  private static final int LOAD_FIXED_PART = 13;

  private static final int FLAGS = 0;
  private static final int SQL_MODE = 1;
  private static final int AUTO_INCREMENT = 3;
  private static final int CHARSETS = 4;
  private static final int TIME_ZONE = 5;
  private static final int CATALOG = 6;
  private static final int TIME_NAMES = 7;
  private static final int DATABASE_CHARSET = 8;
  private static final int TABLES_FOR_UPDATE = 9;
  private static final int DATA_WRITTEN = 10;
  private static final int INVOKER = 11;
  private static final int ACCESSED_DATABASES = 12;
  private static final int MICROSECONDS = 13;
  private static final int EXPLICIT_DEFAULTS = 16;
  private static final int DDL_XID = 17;
  private static final int UTF8MB4_COLLATION = 18;
  private static final int REQUIRE_PRIMARY_KEY = 19;
  private static final int TABLE_ENCRYPTION = 20;

  private static final int TOO_MANY_DATABASES = 254;
  private static final int UTF8MB4_0900_AI_CI = 255;
  private static final int UTF8MB4_GENERAL_CI = 45;

  private final String database;
  private final byte[] text;
  private final boolean failed;
  private final boolean threadSpecific;
  private long sqlMode;
  private int clientCollation = UTF8MB4_0900_AI_CI;
  private int connectionCollation = UTF8MB4_0900_AI_CI;
  private int utf8mb4Collation = UTF8MB4_GENERAL_CI;
  private boolean explicitTimestampDefaults = true;

  private String timeZone = "";
  private boolean atomicDdl;
  private Set<String> databases = Set.of();

  private QueryEvent(Event event) {
    threadSpecific = event.threadSpecific();
    ByteReader in = event.reader();
    in.skip(DATABASE_LENGTH_AT);
    int databaseLength = in.u8();
    failed = in.littleEndian(2) != 0;
    long statusLength = in.littleEndian(2);
    if (event.type() == EventType.EXECUTE_LOAD_QUERY) {
      in.skip(LOAD_FIXED_PART);
    }
    int status = in.skip(statusLength);
    readStatus(new ByteReader(event.body(), status, in.offset()));
    database = in.text(databaseLength);
    in.skip(1);
    text = in.raw(in.remaining());
  }

  /**
   * Parses a whole QUERY or EXECUTE_LOAD_QUERY event. Keeps no reference to its body.
   *
   * @throws io.sharedcapture.values.internal.bytes.MalformedBytesException if it is neither
   */
  public static QueryEvent parse(Event event) {
    return new QueryEvent(event);
  }

  /** Says whether the body is a QUERY event's with exactly this text. Allocates nothing. */
  static boolean hasText(byte[] body, int length, byte[] text) {
    if (length < FIXED_PART) {
      return false;
    }
    int statusLength = (body[STATUS_LENGTH_AT] & 0xFF) | (body[STATUS_LENGTH_AT + 1] & 0xFF) << 8;
    int start = FIXED_PART + statusLength + (body[DATABASE_LENGTH_AT] & 0xFF) + 1;
    return start <= length && Arrays.equals(body, start, length, text, 0, text.length);
  }

  private void readStatus(ByteReader in) {
    while (in.remaining() > 0) {
      switch (in.u8()) {
        case SQL_MODE -> sqlMode = in.littleEndian(8);
        case CHARSETS -> {
          clientCollation = (int) in.littleEndian(2);
          connectionCollation = (int) in.littleEndian(2);
          in.skip(2);
        }
        case EXPLICIT_DEFAULTS -> explicitTimestampDefaults = in.bool();
        case UTF8MB4_COLLATION -> utf8mb4Collation = (int) in.littleEndian(2);

        case REQUIRE_PRIMARY_KEY, TABLE_ENCRYPTION -> in.skip(1);
        case TIME_NAMES, DATABASE_CHARSET -> in.skip(2);
        case MICROSECONDS -> in.skip(3);
        case FLAGS, AUTO_INCREMENT, DATA_WRITTEN -> in.skip(4);
        case TABLES_FOR_UPDATE -> in.skip(8);
        case DDL_XID -> {
          atomicDdl = true;
          in.skip(8);
        }
        case CATALOG -> in.skip(in.u8());
        case TIME_ZONE -> timeZone = in.text(in.u8());
        case INVOKER -> {
          in.skip(in.u8());
          in.skip(in.u8());
        }
        case ACCESSED_DATABASES -> databases = readDatabases(in);
        // New codes are written last, so that an older reader can stop at them.
        default -> in.skip(in.remaining());
      }
    }
  }

  private static Set<String> readDatabases(ByteReader in) {
    int count = in.u8();
    Set<String> names = new HashSet<>();
    for (int left = count == TOO_MANY_DATABASES ? 0 : count; left > 0; left--) {
      ByteArrayOutputStream name = new ByteArrayOutputStream();
      for (int c = in.u8(); c != 0; c = in.u8()) {
        name.write(c);
      }
      names.add(NameCase.lower(name.toString(UTF_8)));
    }
    return names.contains("") ? Set.of() : names; // That name marks a list as incomplete.
  }

  /**
   * Returns the databases of all tables that a write opened, also through triggers, views and
   * routines, in lower case. The server keeps this list for parallel replicas. It leaves it empty
   * if a foreign key refers to one of the tables, or there are over 16 databases.
   */
  public Set<String> databases() {
    return databases;
  }

  /** Returns the session's time zone, or the empty string if it played no part in the statement. */
  String timeZone() {
    return timeZone;
  }

  /** Returns the default database, or the empty string. */
  String database() {
    return database;
  }

  byte[] text() {
    return text;
  }

  /** Says whether the statement ended in an error, after it had changed something. */
  boolean failed() {
    return failed;
  }

  long sqlMode() {
    return sqlMode;
  }

  int clientCollation() {
    return clientCollation;
  }

  int connectionCollation() {
    return connectionCollation;
  }

  int utf8mb4Collation() {
    return utf8mb4Collation;
  }

  boolean explicitTimestampDefaults() {
    return explicitTimestampDefaults;
  }

  /**
   * Says whether a name in the statement may stand for a temporary table. Once the server has set
   * this mark in a routine, it stays for the rest of the call.
   */
  boolean threadSpecific() {
    return threadSpecific;
  }

  /** Says whether the statement is DDL that committed as a transaction. */
  boolean atomicDdl() {
    return atomicDdl;
  }

  @Override
  public String toString() {
    return "QueryEvent[" + text.length + " bytes]";
  }
}
