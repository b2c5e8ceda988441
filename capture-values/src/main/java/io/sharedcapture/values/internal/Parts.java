package io.sharedcapture.values.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Cuts long lists, so that one statement or one answer stays bounded. */
public final class Parts {
  private static final int SIZE = 1000;

  private Parts() {}

  public static <T> List<List<T>> of(Collection<T> items) {
    List<T> all = List.copyOf(items);
    List<List<T>> parts = new ArrayList<>();
    for (int from = 0; from < all.size(); from += SIZE) {
      parts.add(all.subList(from, Math.min(all.size(), from + SIZE)));
    }
    return parts;
  }
}
