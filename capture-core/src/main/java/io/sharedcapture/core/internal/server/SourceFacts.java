package io.sharedcapture.core.internal.server;

import io.sharedcapture.schema.TableName;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What capture needs to know of a source that is fit.
 *
 * @param hasGtids whether its transactions get GTIDs, so that capture writes nothing there
 * @param foldsNames whether table names are compared without regard to letter case
 * @param logsCascades whether rows that a foreign key changes are sure to be in the binlog
 * @param onlyDatabases the databases that alone are logged, if there is such a list
 */
public record SourceFacts(
    String uuid,
    boolean hasGtids,
    boolean foldsNames,
    boolean logsCascades,
    Set<String> onlyDatabases,
    Set<String> ignoredDatabases) {

  /** Returns the form in which two names are equal exactly if the server takes them for one. */
  public TableName fold(TableName name) {
    return foldsNames
        ? new TableName(
            name.database().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT))
        : name;
  }

  public boolean logs(TableName name) {
    Predicate<String> isItsDatabase =
        listed ->
            foldsNames ? listed.equalsIgnoreCase(name.database()) : listed.equals(name.database());
    return onlyDatabases.isEmpty()
        ? ignoredDatabases.stream().noneMatch(isItsDatabase)
        : onlyDatabases.stream().anyMatch(isItsDatabase);
  }
}
