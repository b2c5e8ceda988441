package io.sharedcapture.testkit.matrix;

import io.sharedcapture.source.JdbcSink;

/**
 * The {@linkplain SinkMatrix fault matrix} for a JDBC sink, which must write to {@link
 * Target#dataSource}. The matrix keeps an audit there, in the sink's own transactions.
 */
public abstract non-sealed class JdbcSinkMatrix extends SinkMatrix {
  /** For subclasses, which need a constructor without parameters too. */
  protected JdbcSinkMatrix() {}

  /** Makes the sink, in the child JVM, on a target that earlier children may have written to. */
  protected abstract JdbcSink sink(Target target) throws Exception;

  /** Returns exactly once, by the audit. Give a journal of your own to test other effects too. */
  @Override
  protected Promise promise() {
    return Promise.exactlyOnce(target -> Audit.read(target).stream().map(Audit.Line::id).toList());
  }
}
