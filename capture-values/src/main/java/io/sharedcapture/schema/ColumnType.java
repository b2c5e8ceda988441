package io.sharedcapture.schema;

/**
 * A column's type, without its length or other arguments. The names are stable and are stored. A
 * later version has more of them if MySQL does.
 */
public enum ColumnType {
  TINYINT,
  SMALLINT,
  MEDIUMINT,
  INT,
  BIGINT,
  DECIMAL,
  FLOAT,
  DOUBLE,
  BIT,
  YEAR,
  DATE,
  TIME,
  DATETIME,
  TIMESTAMP,
  CHAR,
  VARCHAR,
  BINARY,
  VARBINARY,
  TINYTEXT,
  TEXT,
  MEDIUMTEXT,
  LONGTEXT,
  TINYBLOB,
  BLOB,
  MEDIUMBLOB,
  LONGBLOB,
  ENUM,
  SET,
  JSON,
  /** Any spatial type; {@link Column#geometryType} says which. */
  GEOMETRY,
  VECTOR;

  /** Returns whether this is one of TINYINT to BIGINT. */
  public boolean isInteger() {
    return switch (this) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> true;
      default -> false;
    };
  }

  /** Returns whether this is CHAR, VARCHAR or one of the TEXT types. */
  public boolean isText() {
    return switch (this) {
      case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> true;
      default -> false;
    };
  }

  /** Returns whether this is BINARY, VARBINARY or one of the BLOB types. */
  public boolean isBinary() {
    return switch (this) {
      case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> true;
      default -> false;
    };
  }

  /** Returns whether columns of this type have a character set: text, ENUM and SET. */
  public boolean hasCharset() {
    return isText() || this == ENUM || this == SET;
  }
}
