package io.sharedcapture.testkit.matrix;

import io.sharedcapture.source.Sink;

/** The {@linkplain SinkMatrix fault matrix} for a callback sink. */
public abstract non-sealed class CallbackSinkMatrix extends SinkMatrix {
  /** For subclasses, which need a constructor without parameters too. */
  protected CallbackSinkMatrix() {}

  /** Makes the sink, in the child JVM, on a target that earlier children may have written to. */
  protected abstract Sink sink(Target target) throws Exception;
}
