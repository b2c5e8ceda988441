package io.sharedcapture.core.internal.statement;

import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What DDL does to foreign keys, or to a table that they may refer to. */
public sealed interface KeyChange {
  /**
   * A table was created.
   *
   * @param keys its keys, as a change to a table that has none
   * @param onlyIfAbsent whether the statement is logged even if the table was there
   */
  record Created(TableName table, KeyChange keys, boolean onlyIfAbsent) implements KeyChange {}

  record Dropped(TableName table) implements KeyChange {}

  record DatabaseDropped(String database) implements KeyChange {}

  /** The keys that refer to the table follow it. */
  record Renamed(TableName from, TableName to) implements KeyChange {}

  /**
   * A table's columns or keys changed.
   *
   * @param after its new definition, if the old one was known and the statement can be followed
   * @param renamedColumns old names in lower case, mapped to new ones
   * @param dropped the names of constraints that it lost
   * @param added its new keys that cascade. One whose name the server makes up has an empty name
   * @param certain false if the server may have ignored one of those, or filled in its columns
   * @param rebuild whether the server rebuilt the table
   */
  record Altered(
      TableName table,
      @Nullable TableSchema after,
      Map<String, String> renamedColumns,
      List<String> dropped,
      List<ForeignKey> added,
      boolean certain,
      Rebuild rebuild)
      implements KeyChange {}

  /** What a statement's text tells of whether its table was rebuilt. */
  enum Rebuild {
    NO,
    PERHAPS,
    FORCED
  }

  /** A statement on the table cannot be read. */
  record Unreadable(TableName table) implements KeyChange {}
}
