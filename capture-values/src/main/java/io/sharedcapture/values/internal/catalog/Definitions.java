package io.sharedcapture.values.internal.catalog;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads table definitions with four indexed queries for each database and batch of names. An
 * account needs only SELECT on the tables.
 *
 * <p>A caller that needs the definitions to hold still takes the tables' metadata locks first, and
 * reads under READ COMMITTED. The only tables that are opened here are those with a label or a
 * default that {@code information_schema} may have garbled, or with a hole in its column numbers.
 */
public final class Definitions {
  private static final int BATCH = 500;

  private Definitions() {}

  /** Returns what {@link #readAlsoKeyless} does, but refuses a table without a key. */
  public static Map<TableName, Definition> read(Connection connection, Collection<TableName> names)
      throws SQLException {
    Map<TableName, Definition> definitions = readAlsoKeyless(connection, names);
    definitions.replaceAll(
        (name, definition) ->
            definition instanceof Definition.Found found && !found.schema().hasKey()
                ? new Definition.Refused(keyless(found.schema().name(), "Add a key"))
                : definition);
    return definitions;
  }

  /** Returns the problem of a table that needs a key, with a remedy that ends in adding one. */
  public static Problem keyless(TableName table, String remedy) {
    return new Problem(
        Reason.TABLE_UNSUPPORTED,
        table
            + " has no primary key and no unique index on NOT NULL columns, so its rows cannot be told apart.",
        remedy
            + ", such as: ALTER TABLE "
            + table.quoted()
            + " ADD COLUMN my_row_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY FIRST.");
  }

  /** Returns an entry for each name, in the order asked. It needs {@code SessionSettings.EXACT}. */
  public static Map<TableName, Definition> readAlsoKeyless(
      Connection connection, Collection<TableName> names) throws SQLException {
    Catalog catalog = new Catalog(connection);
    Map<TableName, Definition> exact = readExact(connection, catalog, names);
    Map<TableName, List<TableName>> spellings =
        catalog.inAnyCase(
            names.stream().filter(name -> !exact.containsKey(name) && isPossible(name)).toList());
    Map<TableName, Definition> respelled =
        readExact(connection, catalog, spellings.values().stream().flatMap(List::stream).toList());
    Map<TableName, Definition> definitions = new LinkedHashMap<>();
    for (TableName name : names) {
      List<TableName> matches = spellings.getOrDefault(name, List.of());
      Definition found = matches.size() == 1 ? respelled.get(matches.get(0)) : exact.get(name);
      definitions.put(name, found != null ? found : notFound(name, matches));
    }
    return definitions;
  }

  private static Map<TableName, Definition> readExact(
      Connection connection, Catalog catalog, Collection<TableName> names) throws SQLException {
    Map<String, List<String>> byDatabase = new LinkedHashMap<>();
    names.stream()
        .distinct()
        .filter(Definitions::isPossible)
        .forEach(
            name ->
                byDatabase
                    .computeIfAbsent(name.database(), database -> new ArrayList<>())
                    .add(name.table()));
    Map<TableName, Definition> definitions = new HashMap<>();
    for (Map.Entry<String, List<String>> database : byDatabase.entrySet()) {
      List<String> tables = database.getValue();
      for (int from = 0; from < tables.size(); from += BATCH) {
        for (Catalog.Table table :
            catalog.read(
                database.getKey(), tables.subList(from, Math.min(from + BATCH, tables.size())))) {
          definitions.put(table.name(), define(connection, table));
        }
      }
    }
    return definitions;
  }

  private static Definition define(Connection connection, Catalog.Table table) throws SQLException {
    TableName name = table.name();
    try {
      if (table.isView()) {
        throw unsupported(
            name + " is a view, and the binlog holds no rows for a view.",
            "Subscribe to the tables that it reads.");
      }
      if (!table.engine().equals("InnoDB")) {
        throw unsupported(
            name
                + " uses the "
                + table.engine()
                + " engine, and only InnoDB's changes commit together with the binlog.",
            "Convert it: ALTER TABLE " + name.quoted() + " ENGINE=InnoDB.");
      }
      List<Column> columns = new ArrayList<>();
      for (Catalog.ColumnRow row : table.columns()) {
        columns.add(new ColumnReader(connection, name, row).read());
      }
      if (columns.isEmpty()) {
        throw hiddenColumns(name);
      } else if (table.columns().get(columns.size() - 1).position() != columns.size()) {
        // The hole is a column that is not granted, or the hidden one of a functional index.
        ColumnReader.probe(connection, name, "SELECT * FROM " + name.quoted() + " LIMIT 0");
        ColumnReader.probe(connection, name, "SHOW CREATE TABLE " + name.quoted());
      }
      Keys keys = Keys.choose(table, columns);
      return new Definition.Found(
          new TableSchema(name, columns, keys.key(), keys.others(), table.collation()),
          table.cascades().stream().sorted(Comparator.comparing(ForeignKey::name)).toList());
    } catch (CaptureException e) {
      return new Definition.Refused(e.problem());
    }
  }

  static CaptureException unsupported(String detail, String remedy) {
    return new CaptureException(Reason.TABLE_UNSUPPORTED, detail, remedy);
  }

  static CaptureException hiddenColumns(TableName name) {
    return unsupported(
        "The account may not read every column of " + name + ".",
        "Grant it the whole table: GRANT SELECT ON " + name.quoted() + " TO the account.");
  }

  /** The server cannot even compare its names with one that has a character beyond U+FFFF. */
  private static boolean isPossible(TableName name) {
    return name.toString().chars().noneMatch(unit -> Character.isSurrogate((char) unit));
  }

  private static Definition notFound(TableName name, List<TableName> matches) {
    if (matches.size() > 1) {
      return new Definition.Refused(
          new Problem(
              Reason.TABLE_NOT_FOUND,
              "No table is named "
                  + name
                  + ", and several differ from it only in letter case: "
                  + matches
                  + ".",
              "Spell the name as the server does."));
    }
    return new Definition.Refused(
        new Problem(
            Reason.TABLE_NOT_FOUND,
            "The table " + name + " does not exist, or the account cannot see it.",
            "Check the name, and that the account has SELECT on " + name.quoted() + "."));
  }
}
