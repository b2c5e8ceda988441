package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;

/** The numbers by which the binlog and binary JSON name types. */
final class FieldTypes {
  static final int OLD_TIMESTAMP = 7;
  static final int DATE = 10;
  static final int OLD_TIME = 11;
  static final int OLD_DATETIME = 12;
  static final int VARCHAR = 15;
  static final int BIT = 16;
  static final int NEW_DECIMAL = 246;
  static final int ENUM = 247;
  static final int SET = 248;
  static final int TINY_BLOB = 249;
  static final int MEDIUM_BLOB = 250;
  static final int LONG_BLOB = 251;
  static final int BLOB = 252;
  static final int VAR_STRING = 253;
  static final int STRING = 254;

  private FieldTypes() {}

  /** Returns the column's type as a TABLE_MAP event gives it. */
  static int of(Column column) {
    return switch (column.type()) {
      case TINYINT -> 1;
      case SMALLINT -> 2;
      case INT -> 3;
      case FLOAT -> 4;
      case DOUBLE -> 5;
      case BIGINT -> 8;
      case MEDIUMINT -> 9;
      case DATE -> DATE;
      case YEAR -> 13;
      case VARCHAR, VARBINARY -> VARCHAR;
      case BIT -> BIT;
      case TIMESTAMP -> 17;
      case DATETIME -> 18;
      case TIME -> 19;
      case VECTOR -> 242;
      case JSON -> 245;
      case DECIMAL -> NEW_DECIMAL;
      case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> BLOB;
      case CHAR, BINARY, ENUM, SET -> STRING;
      case GEOMETRY -> 255;
    };
  }
}
