package io.sharedcapture.testkit.matrix;

import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.fail;

import io.sharedcapture.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Holds a target against the source and against the sink's promise. */
record Comparison(SinkMatrix matrix, Target target, String database, Writes writes) {
  /** Fails at the first difference, and otherwise says what was found to agree. */
  String requireAgreement(Collection<String> tables) throws Exception {
    List<Audit.Line> audit = Audit.read(target);
    List<Audit.Line> once = audit.stream().distinct().toList();
    int fields = 0;
    for (String table : tables) {
      if (!(writes instanceof Workload workload)) {
        fields += compareWithoutKeys(table);
        continue;
      }
      assertIterableEquals(
          workload.committed().stream().filter(what -> Audit.concerns(what, table)).toList(),
          once.stream()
              .filter(line -> !line.isLoad() && Audit.concerns(line.what(), table))
              .map(Audit.Line::what)
              .toList(),
          "The sink was not given the committed changes of " + table + " in order");
      fields += compareRows(table);
    }
    if (matrix instanceof JdbcSinkMatrix) {
      requireOnce(audit.stream().map(Audit.Line::id).toList(), once);
    }
    Optional<Promise.Journal> journal = matrix.promise().journal();
    if (journal.isPresent()) {
      requireOnce(journal.get().appliedIds(target), once);
    }
    return "%s fields agree after %s changes and %s repeated deliveries"
        .formatted(fields, once.size(), audit.size() - once.size());
  }

  /** Returns the target's rows by key, with their values as text and without NULLs. */
  Map<String, Map<String, String>> targetRows(String table) throws Exception {
    return byKey(table, matrix.rows(target, new TableName(database, table)));
  }

  Map<String, Map<String, String>> sourceRows(String table) {
    return byKey(table, writes.expectedRows(table));
  }

  /** Returns the target's rows in a form that is equal for as long as they are. */
  List<String> targetState(String table) throws Exception {
    return matrix.rows(target, new TableName(database, table)).stream()
        .map(row -> text(row).toString())
        .sorted()
        .toList();
  }

  /** What a sink makes of an application's table need have no key, so rows are counted instead. */
  private int compareWithoutKeys(String table) throws Exception {
    List<Map<String, @Nullable String>> expected = writes.expectedRows(table);
    Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    expected.forEach(row -> columns.addAll(row.keySet()));
    List<Map<String, String>> extra = new ArrayList<>();
    for (Map<String, ? extends @Nullable Object> row :
        matrix.rows(target, new TableName(database, table))) {
      Map<String, String> text = text(row);
      text.keySet().removeIf(column -> !expected.isEmpty() && !columns.contains(column));
      extra.add(text);
    }
    List<Map<String, String>> missing = new ArrayList<>();
    expected.stream().map(Comparison::text).filter(row -> !extra.remove(row)).forEach(missing::add);
    if (!missing.isEmpty() || !extra.isEmpty()) {
      fail(
          "For %s, the target lacks %s rows, such as %s, and has %s others, such as %s"
              .formatted(
                  table,
                  missing.size(),
                  missing.stream().limit(3).toList(),
                  extra.size(),
                  extra.stream().limit(3).toList()));
    }
    return expected.size() * columns.size();
  }

  /** Returns a row's values as text and without NULLs, by column in any letter case. */
  private static Map<String, String> text(Map<String, ? extends @Nullable Object> row) {
    Map<String, String> text = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    row.forEach(
        (column, value) -> {
          if (value != null) {
            text.put(column, value.toString());
          }
        });
    return text;
  }

  private int compareRows(String table) throws Exception {
    Map<String, Map<String, String>> found = targetRows(table);
    int fields = 0;
    for (Map<String, @Nullable String> row : writes.expectedRows(table)) {
      String key = Objects.toString(row.get("id"));
      Map<String, String> copy = found.remove(key);
      if (copy == null) {
        throw new AssertionError("The target lacks row " + key + " of " + table);
      }
      for (Map.Entry<String, @Nullable String> field : row.entrySet()) {
        if (!Objects.equals(field.getValue(), copy.get(field.getKey()))) {
          fail(
              "The target differs from the source in column "
                  + field.getKey()
                  + " of row "
                  + key
                  + " of "
                  + table);
        }
        fields++;
      }
    }
    if (!found.isEmpty()) {
      fail("The target has rows of " + table + " that the source does not: " + found.keySet());
    }
    return fields;
  }

  private static void requireOnce(List<String> appliedIds, List<Audit.Line> delivered) {
    Map<String, Integer> times = new TreeMap<>();
    appliedIds.forEach(id -> times.merge(id, 1, Integer::sum));
    List<String> broken = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (Audit.Line line : delivered) {
      int count = Objects.requireNonNullElse(times.remove(line.id()), 0);
      if (count != 1) {
        broken.add(line.what() + " was applied " + count + " times");
      } else if (!line.isLoad() && !seen.add(line.what())) {
        broken.add(line.what() + " was applied under two ids");
      }
    }
    times.keySet().forEach(id -> broken.add(id + " was applied and never delivered"));
    if (!broken.isEmpty()) {
      fail(
          "The promise is exactly once, but "
              + String.join(", ", broken.stream().limit(3).toList()));
    }
  }

  private static Map<String, Map<String, String>> byKey(
      String table, List<? extends Map<String, ? extends @Nullable Object>> rows) {
    Map<String, Map<String, String>> byKey = new TreeMap<>();
    for (Map<String, ? extends @Nullable Object> row : rows) {
      Map<String, String> text = text(row);
      String key = Objects.toString(text.get("id"));
      if (byKey.put(key, text) != null) {
        fail("The target has row " + key + " of " + table + " twice");
      }
    }
    return byKey;
  }
}
