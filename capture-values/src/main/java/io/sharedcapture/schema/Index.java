package io.sharedcapture.schema;

import java.util.List;

/**
 * An ordinary index on columns. Full-text, spatial and functional indexes are not described. Only
 * the library makes one, and it may gain components.
 *
 * @param name the name, which is {@link #PRIMARY} for the primary key
 * @param unique whether no two rows may have the same values
 * @param parts the columns, in the index's order
 */
public record Index(String name, boolean unique, List<Part> parts) {
  /** The name of every primary key. */
  public static final String PRIMARY = "PRIMARY";

  /** Stands for the key of a table that has none. It has no name and no parts. */
  public static final Index NO_KEY = new Index("", false, List.of());

  /**
   * One column of an index.
   *
   * @param column the column's name, spelled as in the table
   * @param prefixLength how many leading characters or bytes are indexed, or 0 for the whole value
   * @param descending whether the index runs from high values to low
   */
  public record Part(String column, int prefixLength, boolean descending) {}

  public Index {
    parts = List.copyOf(parts);
  }

  /** Returns whether this is the primary key. */
  public boolean isPrimary() {
    return name.equals(PRIMARY);
  }

  /** Returns the names of the columns, in the index's order. */
  public List<String> columnNames() {
    return parts.stream().map(Part::column).toList();
  }
}
