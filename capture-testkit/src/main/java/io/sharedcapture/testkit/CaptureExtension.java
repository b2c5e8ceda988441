package io.sharedcapture.testkit;

import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Injects a {@link TestCapture}: annotate the class with
 * {@code @ExtendWith(CaptureExtension.class)}.
 *
 * <p>Each test has its own, which its {@code @BeforeEach} and {@code @AfterEach} methods get too,
 * and which is closed after them. One that a {@code @BeforeAll} method has taken serves the whole
 * class. All of them run on the two servers of {@link TestServers}.
 */
public final class CaptureExtension implements ParameterResolver {
  private static final Namespace NAMESPACE = Namespace.create(CaptureExtension.class);

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestCapture.class;
  }

  @Override
  public TestCapture resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getStore(NAMESPACE)
        .computeIfAbsent(
            TestCapture.class,
            key -> TestCapture.start(TestServers.shared(context)),
            TestCapture.class);
  }

  /** A constructor's capture belongs to the test that the instance is made for. */
  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }
}
