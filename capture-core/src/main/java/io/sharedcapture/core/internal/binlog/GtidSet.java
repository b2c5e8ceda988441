package io.sharedcapture.core.internal.binlog;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** A set of GTIDs, with tags and holes, to which adding the next number costs next to nothing. */
public final class GtidSet {
  /** For each origin, its ranges in order; both ends count. */
  private final Map<String, List<long[]>> ranges = new TreeMap<>();

  /** Parses the server's text form. */
  public static GtidSet parse(String text) {
    GtidSet set = new GtidSet();
    for (String entry : text.toLowerCase(Locale.ROOT).split(",", -1)) {
      String[] parts = entry.strip().split(":", -1);
      String origin = parts[0];
      for (int i = 1; i < parts.length; i++) {
        if (Character.isDigit(parts[i].charAt(0))) {
          String[] ends = parts[i].split("-", -1);
          set.add(origin, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
        } else {
          origin = parts[0] + ":" + parts[i];
        }
      }
    }
    return set;
  }

  /** Adds a GTID; its origin is the server's UUID, and a colon and the tag if it has one. */
  public void add(String origin, long number) {
    add(origin, number, number);
  }

  private void add(String origin, long first, long last) {
    List<long[]> list = ranges.computeIfAbsent(origin, key -> new ArrayList<>(1));
    int at = list.size();
    while (at > 0 && list.get(at - 1)[0] > first) {
      at--;
    }
    if (at > 0 && list.get(at - 1)[1] >= first - 1) {
      at--;
    } else {
      list.add(at, new long[] {first, last});
    }
    long[] range = list.get(at);
    range[1] = Math.max(range[1], last);
    while (at + 1 < list.size() && list.get(at + 1)[0] - 1 <= range[1]) {
      range[1] = Math.max(range[1], list.remove(at + 1)[1]);
    }
  }

  public void addAll(GtidSet other) {
    other.ranges.forEach((origin, list) -> list.forEach(range -> add(origin, range[0], range[1])));
  }

  /** Returns the part of this set whose origins another has too. */
  public GtidSet ofOrigins(GtidSet other) {
    GtidSet part = new GtidSet();
    part.addAll(this);
    part.ranges.keySet().retainAll(other.ranges.keySet());
    return part;
  }

  public boolean contains(String origin, long number) {
    return has(origin, new long[] {number, number});
  }

  public boolean containsAll(GtidSet other) {
    return other.ranges.entrySet().stream()
        .allMatch(
            origin -> origin.getValue().stream().allMatch(range -> has(origin.getKey(), range)));
  }

  private boolean has(String origin, long[] wanted) {
    return ranges.getOrDefault(origin, List.of()).stream()
        .anyMatch(range -> range[0] <= wanted[0] && wanted[1] <= range[1]);
  }

  /** Returns a form that the server parses, and that is the same for equal sets. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",");
    ranges.forEach(
        (origin, list) -> {
          StringBuilder entry = new StringBuilder(origin);
          list.forEach(range -> entry.append(':').append(range[0]).append('-').append(range[1]));
          text.add(entry);
        });
    return text.toString();
  }
}
