package io.sharedcapture.core.internal.statement.syntax;

import io.sharedcapture.values.internal.row.MySqlCharset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A server's collations. A look-up that finds nothing throws {@link UnreadableException}. */
public final class Collations {
  /**
   * One collation.
   *
   * @param primary whether it is its character set's default
   */
  public record Collation(int id, String name, boolean primary) {
    public Collation {
      name = normal(name);
    }

    public MySqlCharset charset() {
      return MySqlCharset.ofCollation(name).orElseThrow(Collations::unknown);
    }
  }

  private final Map<Integer, Collation> byId = new HashMap<>();
  private final Map<String, Collation> byName = new HashMap<>();
  private final Map<String, Collation> byCharset = new HashMap<>();

  public Collations(List<Collation> all) {
    for (Collation collation : all) {
      byId.put(collation.id(), collation);
      byName.put(collation.name(), collation);
      if (collation.primary()) {
        byCharset.put(collation.name().split("_", 2)[0], collation);
      }
    }
  }

  public Collation withId(int id) {
    return find(byId, id);
  }

  public Collation named(String name) {
    return find(byName, normal(name));
  }

  public Collation primaryOf(String charset) {
    return find(byCharset, normal(charset));
  }

  private static <K> Collation find(Map<K, Collation> collations, K key) {
    Collation found = collations.get(key);
    if (found == null) {
      throw unknown();
    }
    return found;
  }

  private static UnreadableException unknown() {
    return new UnreadableException("a character set or collation is not known");
  }

  private static String normal(String name) {
    return name.toLowerCase(Locale.ROOT).replaceFirst("^utf8(?=_|$)", "utf8mb3");
  }
}
