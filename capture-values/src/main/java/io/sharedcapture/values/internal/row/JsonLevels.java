package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sharedcapture.values.internal.bytes.Digest;
import java.sql.SQLDataException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Has the server build a JSON document with many typed values, in a time linear in its size. An
 * expression for each value would take gigabytes to parse, so the values travel as data.
 *
 * <p>The document is cut into levels, and each level is a list of recipes. A recursive query works
 * from the deepest level up: it makes an array of that level's values, from which the containers of
 * the next take their members. So {@code {"a": [1.50, 2.50], "b": true}} becomes:
 *
 * <pre>
 * level 0: the text {"a": 0, "b": true}, with value 0 below at $."a"
 * level 1: an array of the values 0 to 1 below
 * level 2: the DECIMAL 1.50, the DECIMAL 2.50
 * </pre>
 */
final class JsonLevels {
  private static final String PLAIN = "@";
  private static final String ARRAY = "JSON_EXTRACT(below, CONCAT('$[', @, ']'))";
  private static final String PATCHED = "JSON_REPLACE(frame, place, " + ARRAY + ")";
  private static final String OBJECT =
      """
      (SELECT JSON_OBJECTAGG(name, JSON_EXTRACT(below, CONCAT('$[', @ + nth - 1, ']'))) \
      FROM JSON_TABLE(frame, '$[*]' COLUMNS (\
      nth FOR ORDINALITY, name LONGTEXT CHARSET utf8mb4 PATH '$')) members)""";

  private static final String RECIPES =
      """
      JSON_TABLE(%s, '$[*]' COLUMNS (form INT PATH '$[0]', \
      given LONGTEXT CHARSET utf8mb4 PATH '$[1]', frame LONGTEXT CHARSET utf8mb4 PATH '$[2]', \
      place LONGTEXT CHARSET utf8mb4 PATH '$[3]')) recipes""";

  /**
   * The root is made apart, since an array around it could be too deep. The digest is checked
   * because the order in which an aggregate takes rows is the server's custom, not its promise.
   */
  private static final String QUERY =
      SqlLiterals.SUBQUERY
          + """
          levels (depth, below) AS (SELECT %s, JSON_ARRAY() UNION ALL \
          SELECT depth - 1, (SELECT JSON_ARRAYAGG(%s) FROM %s) FROM capture_levels WHERE depth > 0) \
          SELECT IF(SHA2(whole, 256) = _ascii'%s', whole, NULL) \
          FROM (SELECT %s whole FROM capture_levels, %s WHERE depth = 0 LIMIT 1) built)""";

  private static final class Level {
    final StringBuilder recipes = new StringBuilder();
    int count;
  }

  private final JsonDocument document;
  private final byte[] text;
  private final JsonScalars scalar;
  private final JsonColumnValues columns;

  /** Where the typed values start, and the containers that hold any. */
  private final BitSet typed;

  /** Where the containers start that have more than one such member. */
  private final BitSet forks = new BitSet();

  private final List<Level> levels = new ArrayList<>();
  private final Map<String, Integer> forms = new LinkedHashMap<>();

  private JsonLevels(JsonDocument document, BitSet typed, JsonColumnValues columns) {
    this.document = document;
    this.typed = typed;
    this.columns = columns;
    text = document.text();
    scalar = new JsonScalars(text);
    List.of(PLAIN, ARRAY, PATCHED, OBJECT).forEach(form -> forms.put(form, forms.size()));
  }

  /**
   * Returns SQL for the document, which gives NULL rather than another.
   *
   * @param typed where the scalars start that parsing would change; at least two
   */
  static String sql(JsonDocument document, BitSet typed, JsonColumnValues columns)
      throws SQLDataException {
    JsonLevels all = new JsonLevels(document, typed, columns);
    int containerForms = all.forms.size();
    all.mark(0);
    all.add(0, 0);
    List<String> forms = List.copyOf(all.forms.keySet());
    StringJoiner recipes = new StringJoiner(" ", "CASE depth ", " END");
    for (int depth = 1; depth < all.levels.size(); depth++) {
      recipes.add("WHEN " + depth + " THEN " + all.recipes(depth));
    }
    return QUERY.formatted(
        all.levels.size() - 1,
        choice(forms, 0, forms.size()),
        RECIPES.formatted(recipes),
        Digest.of(document.text()),
        choice(forms, 0, containerForms),
        RECIPES.formatted(all.recipes(0)));
  }

  /** Finds a recipe's form by halving, since there can be very many. */
  private static String choice(List<String> forms, int from, int to) {
    int half = (from + to) / 2;
    return half == from
        ? "CAST(" + forms.get(from).replace("@", "given") + " AS JSON)"
        : "IF(form<%s,%s,%s)".formatted(half, choice(forms, from, half), choice(forms, half, to));
  }

  /** Notes the containers of the value that starts here, and returns where it ends. */
  private int mark(int start) {
    if (!isContainer(start)) {
      return JsonScalars.tokenEnd(text, start);
    }
    Members members = new Members(start);
    while (members.next()) {
      members.end = mark(members.value);
      if (typed.get(members.value)) {
        (typed.get(start) ? forks : typed).set(start);
      }
    }
    return members.end;
  }

  /** Adds the recipe of the value that starts here, and returns where it ends. */
  private int add(int start, int depth) throws SQLDataException {
    if (!typed.get(start)) {
      int end = end(start, 0);
      recipe(depth, PLAIN, slice(start, end));
      return end;
    } else if (isContainer(start)) {
      return forks.get(start) ? addFork(start, depth) : addPatched(start, depth);
    }
    while (scalar.next() && scalar.start() < start) {
      // Those between are plain.
    }
    JsonScalarSql value = JsonScalarSql.of(document.typeOf(scalar), scalar, columns);
    recipe(depth, value.form(), value.text());
    return end(start, 0);
  }

  private int addFork(int start, int depth) throws SQLDataException {
    int first = level(depth + 1).count;
    StringJoiner keys = new StringJoiner(",", "[", "]");
    Members members = new Members(start);
    while (members.next()) {
      if (members.haveKeys) {
        keys.add(members.key());
      }
      members.end = add(members.value, depth + 1);
    }
    if (members.haveKeys) {
      recipe(depth, OBJECT, Integer.toString(first), keys.toString());
    } else {
      recipe(depth, ARRAY, first + " to " + (first + members.index));
    }
    return members.end;
  }

  /** Passes all containers with just one typed member at once: each level copies all below it. */
  private int addPatched(int start, int depth) throws SQLDataException {
    StringBuilder path = new StringBuilder("$");
    int hole = start;
    int open = 0;
    for (; isContainer(hole) && !forks.get(hole); open++) {
      Members members = new Members(hole);
      while (members.next() && !typed.get(members.value)) {
        members.end = end(members.value, 0);
      }
      path.append(members.haveKeys ? "." + members.key() : "[" + members.index + "]");
      hole = members.value;
    }
    String index = Integer.toString(level(depth + 1).count);
    int holeEnd = add(hole, depth + 1);
    int end = end(holeEnd, open);
    recipe(depth, PATCHED, index, slice(start, hole) + "0" + slice(holeEnd, end), path.toString());
    return end;
  }

  private void recipe(int depth, String form, String... parts) {
    Level level = level(depth);
    level.recipes.append(level.count++ == 0 ? "[" : ",[");
    level.recipes.append(forms.computeIfAbsent(form, unused -> forms.size()));
    for (String part : parts) {
      level.recipes.append(",\"").append(part.replace("\\", "\\\\").replace("\"", "\\\""));
      level.recipes.append('"');
    }
    level.recipes.append(']');
  }

  private String recipes(int depth) {
    return SqlLiterals.utf8(("[" + levels.get(depth).recipes + "]").getBytes(ISO_8859_1));
  }

  private Level level(int depth) {
    while (levels.size() <= depth) {
      levels.add(new Level());
    }
    return levels.get(depth);
  }

  /** Returns where so many open containers have closed, or with none, where the next value has. */
  private int end(int from, int open) {
    int at = from;
    int left = open;
    do {
      left += isContainer(at) ? 1 : isClosing(at) ? -1 : 0;
      at = JsonScalars.tokenEnd(text, at);
    } while (left > 0);
    return at;
  }

  /** Has a character for each byte, so nothing is decoded. */
  private String slice(int from, int to) {
    return new String(text, from, to - from, ISO_8859_1);
  }

  private boolean isContainer(int at) {
    return text[at] == '[' || text[at] == '{';
  }

  private boolean isClosing(int at) {
    return text[at] == ']' || text[at] == '}';
  }

  /** Steps through a container. The caller reads each member's value, and says where it ends. */
  private final class Members {
    final boolean haveKeys;
    int index = -1;
    int value;
    int end;
    private int key;

    Members(int start) {
      haveKeys = text[start] == '{';
      end = start + 1;
    }

    /** Returns false after the last, and {@code end} is then the container's. */
    boolean next() {
      key = afterSeparators(end);
      if (isClosing(key)) {
        end = key + 1;
        return false;
      }
      index++;
      value = haveKeys ? afterSeparators(JsonScalars.tokenEnd(text, key)) : key;
      return true;
    }

    String key() {
      return slice(key, JsonScalars.tokenEnd(text, key));
    }

    private int afterSeparators(int from) {
      int at = from;
      while (text[at] == ',' || text[at] == ':' || text[at] == ' ') {
        at++;
      }
      return at;
    }
  }
}
