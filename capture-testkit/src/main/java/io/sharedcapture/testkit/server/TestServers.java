package io.sharedcapture.testkit.server;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Injects a {@link ServerPair} into tests, their constructors and their lifecycle methods: annotate
 * the class with {@code @ExtendWith(TestServers.class)}.
 *
 * <p>All tests of a run share one pair, started on first use and closed at the end. Keep to
 * databases from {@link MySqlServer#createDatabase}. To kill a server or change its global
 * settings, start one of your own.
 */
public final class TestServers implements ParameterResolver {
  private static final Namespace NAMESPACE = Namespace.create(TestServers.class);

  /** Returns the run's pair, for other extensions to build on. They must not close it. */
  public static ServerPair shared(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(NAMESPACE)
        .computeIfAbsent(ServerPair.class, key -> ServerPair.start(), ServerPair.class);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == ServerPair.class;
  }

  @Override
  public ServerPair resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return shared(context);
  }
}
