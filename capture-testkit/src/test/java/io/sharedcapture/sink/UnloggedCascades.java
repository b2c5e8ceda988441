package io.sharedcapture.sink;

import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Injects servers whose source leaves cascades out of its binlog, as MySQL 8 always does. */
final class UnloggedCascades implements ParameterResolver {

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == ServerPair.class;
  }

  @Override
  public ServerPair resolveParameter(ParameterContext parameter, ExtensionContext context) {
    ServerPair shared = TestServers.shared(context);
    if (!shared.source().isAtLeast(9, 6)) {
      return shared;
    }
    MySqlServer source =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.create(UnloggedCascades.class))
            .computeIfAbsent(
                MySqlServer.class,
                key -> MySqlServer.start("--innodb-native-foreign-keys=ON"),
                MySqlServer.class);
    return new ServerPair(source, shared.state());
  }
}
