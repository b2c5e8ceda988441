package io.sharedcapture.schema;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One column's definition. An argument that the type does not have is 0, false, empty or null. The
 * constructor may gain components: to make one for a test, use {@link #builder}, which fills in
 * what MySQL fills in.
 *
 * @param name the name, in the letter case of its definition
 * @param type the type
 * @param length characters of CHAR and VARCHAR, bytes of BINARY and VARBINARY, digits of DECIMAL,
 *     bits of BIT, dimensions of VECTOR, and the M of FLOAT(M,D) and DOUBLE(M,D)
 * @param scale digits after the point in DECIMAL, FLOAT(M,D), DOUBLE(M,D), TIME, DATETIME and
 *     TIMESTAMP
 * @param unsigned whether a numeric column is UNSIGNED
 * @param zerofill whether a numeric column is ZEROFILL
 * @param displayWidth an integer's display width where MySQL keeps it: under ZEROFILL, and 1 for a
 *     signed TINYINT(1), which is how BOOLEAN is stored
 * @param nullable whether the column may hold NULL
 * @param charset the character set of text, ENUM and SET, such as {@code utf8mb4}
 * @param collation their collation
 * @param labels the members of an ENUM or SET, in order; one whose bytes are not text is U+FFFD,
 *     those bytes in hexadecimal, and a space
 * @param geometryType the spatial type in lower case, such as {@code point} or {@code
 *     geomcollection}
 * @param srid the spatial reference system to which a spatial column is restricted
 * @param defaultValue the default, unless there is none or it is NULL
 * @param generation how a generated column is computed
 * @param autoIncrement whether the column is AUTO_INCREMENT
 * @param invisible whether {@code SELECT *} leaves the column out; it is captured all the same
 */
public record Column(
    String name,
    ColumnType type,
    int length,
    int scale,
    boolean unsigned,
    boolean zerofill,
    int displayWidth,
    boolean nullable,
    @Nullable String charset,
    @Nullable String collation,
    List<String> labels,
    @Nullable String geometryType,
    @Nullable Long srid,
    @Nullable ColumnDefault defaultValue,
    @Nullable Generation generation,
    boolean autoIncrement,
    boolean invisible) {

  /**
   * How a generated column gets its value.
   *
   * @param expression SQL under the default SQL mode
   * @param stored whether the column is STORED rather than VIRTUAL
   */
  public record Generation(String expression, boolean stored) {}

  public Column {
    labels = List.copyOf(labels);
    // Thousands of sealed schemas repeat the same few names.
    charset = charset == null ? null : charset.intern();
    collation = collation == null ? null : collation.intern();
  }

  /** Starts a nullable column without a default. */
  public static Builder builder(String name, ColumnType type) {
    return new Builder(name, type);
  }

  /** Starts a column that is like this one. */
  public Builder toBuilder() {
    return builder(name, type)
        .length(length)
        .scale(scale)
        .unsigned(unsigned)
        .zerofill(zerofill)
        .displayWidth(displayWidth)
        .nullable(nullable)
        .collation(collation)
        .labels(labels)
        .geometryType(geometryType)
        .srid(srid)
        .defaultValue(defaultValue)
        .generation(generation)
        .autoIncrement(autoIncrement)
        .invisible(invisible);
  }

  /** Returns whether the server computes the column, so that no statement may write it. */
  public boolean isGenerated() {
    return generation != null;
  }

  /** Builds a {@link Column}. Each method sets the component of the same name. Not thread-safe. */
  public static final class Builder {
    private static final int UNSET = -1;

    private final ColumnType type;
    private String name;
    private int length = UNSET;
    private int scale;
    private boolean unsigned;
    private boolean zerofill;
    private int displayWidth;
    private boolean nullable = true;
    private @Nullable String collation;
    private List<String> labels = List.of();
    private @Nullable String geometryType;
    private @Nullable Long srid;
    private @Nullable ColumnDefault defaultValue;
    private @Nullable Generation generation;
    private boolean autoIncrement;
    private boolean invisible;

    private Builder(String name, ColumnType type) {
      this.name = name;
      this.type = type;
    }

    public Builder name(String name) {
      this.name = name;
      return this;
    }

    /** Unless set, it is 10 for DECIMAL, 1 for CHAR, BINARY and BIT, 2048 for VECTOR, else 255. */
    public Builder length(int length) {
      this.length = length;
      return this;
    }

    public Builder scale(int scale) {
      this.scale = scale;
      return this;
    }

    public Builder unsigned(boolean unsigned) {
      this.unsigned = unsigned;
      return this;
    }

    /** ZEROFILL implies UNSIGNED. */
    public Builder zerofill(boolean zerofill) {
      this.zerofill = zerofill;
      return this;
    }

    /** A width that MySQL would not keep is dropped. */
    public Builder displayWidth(int displayWidth) {
      this.displayWidth = displayWidth;
      return this;
    }

    public Builder nullable(boolean nullable) {
      this.nullable = nullable;
      return this;
    }

    /** Sets the character set too. Unless set, it is {@code utf8mb4_0900_ai_ci}. */
    public Builder collation(@Nullable String collation) {
      this.collation = collation;
      return this;
    }

    public Builder labels(List<String> labels) {
      this.labels = labels;
      return this;
    }

    public Builder geometryType(@Nullable String geometryType) {
      this.geometryType = geometryType;
      return this;
    }

    public Builder srid(@Nullable Long srid) {
      this.srid = srid;
      return this;
    }

    public Builder defaultValue(@Nullable ColumnDefault defaultValue) {
      this.defaultValue = defaultValue;
      return this;
    }

    public Builder generation(@Nullable Generation generation) {
      this.generation = generation;
      return this;
    }

    public Builder autoIncrement(boolean autoIncrement) {
      this.autoIncrement = autoIncrement;
      return this;
    }

    public Builder invisible(boolean invisible) {
      this.invisible = invisible;
      return this;
    }

    /** Returns the column, without the arguments that its type does not have. */
    public Column build() {
      String order = type.hasCharset() ? normalCollation() : null;
      boolean spatial = type == ColumnType.GEOMETRY;
      return new Column(
          name,
          type,
          normalLength(),
          scale,
          unsigned || zerofill,
          zerofill,
          normalDisplayWidth(),
          nullable,
          order == null ? null : order.split("_", 2)[0],
          order,
          labels,
          spatial ? normalGeometryType() : null,
          spatial ? srid : null,
          defaultValue,
          generation,
          autoIncrement,
          invisible);
    }

    private int normalLength() {
      return switch (type) {
        case DECIMAL -> length <= 0 ? 10 : length;
        case CHAR, BINARY, BIT -> length == UNSET ? 1 : length;
        case VARCHAR, VARBINARY -> length == UNSET ? 255 : length;
        case VECTOR -> length == UNSET ? 2048 : length;
        case FLOAT, DOUBLE -> Math.max(length, 0);
        default -> 0;
      };
    }

    private int normalDisplayWidth() {
      if (!zerofill) {
        return type == ColumnType.TINYINT && displayWidth == 1 && !unsigned ? 1 : 0;
      }
      int widest =
          switch (type) {
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case MEDIUMINT -> 8;
            case INT -> 10;
            case BIGINT -> 20;
            default -> 0;
          };
      return widest > 0 && displayWidth > 0 ? displayWidth : widest;
    }

    private String normalCollation() {
      String lower = collation == null ? "utf8mb4_0900_ai_ci" : collation.toLowerCase(Locale.ROOT);
      return lower.startsWith("utf8_") ? "utf8mb3" + lower.substring("utf8".length()) : lower;
    }

    private String normalGeometryType() {
      String lower = geometryType == null ? "geometry" : geometryType.toLowerCase(Locale.ROOT);
      return lower.equals("geometrycollection") ? "geomcollection" : lower;
    }
  }
}
