package io.sharedcapture.source.internal;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the library's own sinks learn from their consumer. They unwrap it from the connection that
 * they are given, so it reaches them through any sink that wraps them.
 */
public final class SinkContext {
  private final String captureName;
  private final Map<String, Object> memory = new HashMap<>();
  private String sourceServer = "";

  SinkContext(String captureName) {
    this.captureName = captureName;
  }

  public String captureName() {
    return captureName;
  }

  /** Returns the source's {@code server_uuid}. */
  public String sourceServer() {
    return sourceServer;
  }

  /** Keeps a value until the subscription is next started, resumed, retried or taken over. */
  public void remember(String subscription, Object value) {
    memory.put(subscription, value);
  }

  public <T> @Nullable T recall(String subscription, Class<T> type) {
    return type.cast(memory.get(subscription));
  }

  public void forget(String subscription) {
    memory.remove(subscription);
  }

  void readsFrom(String server) {
    sourceServer = server;
  }
}
