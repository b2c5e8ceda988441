package io.sharedcapture.store.internal.storage;

import java.util.function.Function;

/** Runs queries in one consistent snapshot. */
public interface Snapshots {
  <T> T snapshot(Function<Tables, T> work);
}
