package io.sharedcapture.source.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What the library's own sinks learn from their consumer. They unwrap it from the connection that
 * they are given, so it reaches them through any sink that wraps them.
 */
public final class SinkContext {
  private final String captureName;
  private final String sourceServer;
  private final Map<Class<?>, Object> memory = new HashMap<>();

  SinkContext(String captureName, String sourceServer) {
    this.captureName = captureName;
    this.sourceServer = sourceServer;
  }

  public String captureName() {
    return captureName;
  }

  /** Returns the source's {@code server_uuid}. */
  public String sourceServer() {
    return sourceServer;
  }

  /**
   * Returns an object that lasts until the consumer fails, resumes or takes a subscription over.
   */
  public <T> T remembered(Class<T> type, Supplier<T> fresh) {
    return type.cast(memory.computeIfAbsent(type, unused -> fresh.get()));
  }
}
