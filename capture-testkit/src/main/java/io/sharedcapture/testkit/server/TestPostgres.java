package io.sharedcapture.testkit.server;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Injects a {@link PostgresServer}: annotate the class with
 * {@code @ExtendWith(TestPostgres.class)}.
 *
 * <p>All tests of a run share one, started on first use and closed at the end. Keep to databases
 * from {@link PostgresServer#createDatabase}.
 */
public final class TestPostgres implements ParameterResolver {
  private static final Namespace NAMESPACE = Namespace.create(TestPostgres.class);

  /** Returns the run's server, for other extensions to build on. They must not close it. */
  public static PostgresServer shared(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(NAMESPACE)
        .computeIfAbsent(PostgresServer.class, key -> PostgresServer.start(), PostgresServer.class);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == PostgresServer.class;
  }

  @Override
  public PostgresServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return shared(context);
  }
}
