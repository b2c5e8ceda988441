package io.sharedcapture.spring;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.CaptureMetrics;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * Declares the {@link SharedCapture}, its consumers, its health and its meters. A {@code
 * SharedCapture} or a {@link CaptureStore} that the application declares is used instead.
 */
@AutoConfiguration
@ConditionalOnProperty(name = "sharedcapture.enabled", matchIfMissing = true)
@EnableConfigurationProperties(SharedCaptureProperties.class)
@Import({HealthIndicators.OfBoot3.class, HealthIndicators.OfBoot4.class})
public final class SharedCaptureAutoConfiguration {
  private final SharedCaptureProperties properties;
  private final Environment environment;
  private final ObjectProvider<DataSource> dataSource;

  SharedCaptureAutoConfiguration(
      SharedCaptureProperties properties,
      Environment environment,
      ObjectProvider<DataSource> dataSource) {
    this.properties = properties;
    this.environment = environment;
    this.dataSource = dataSource;
  }

  /** It has its own small pool, so that the application's can neither starve it nor be starved. */
  @Bean
  @ConditionalOnMissingBean({CaptureStore.class, SharedCapture.class})
  @ConditionalOnProperty("sharedcapture.store.url")
  CaptureStore sharedCaptureStore() {
    JdbcUrl url =
        Login.of(properties.store())
            .orElseThrow(
                () ->
                    new CaptureException(
                        Reason.INVALID_ARGUMENT,
                        "sharedcapture.store.url is empty.",
                        "Name the store, or leave the property out."))
            .url();
    return CaptureStore.open(url.textWithoutAccount(), url.account(), captureName());
  }

  @Bean
  @ConditionalOnMissingBean
  SharedCapture sharedCapture(
      Optional<CaptureStore> store, ObjectProvider<CaptureBuilderCustomizer> customizers) {
    SharedCaptureProperties.Server named = properties.store();
    if (named.url() == null && (named.username() != null || named.password() != null)) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "sharedcapture.store has an account but no url.",
          "Set sharedcapture.store.url, or leave the account out: the source's then keeps the log.");
    }
    JdbcUrl source = source();
    CaptureBuilder builder =
        SharedCapture.builder()
            .source(source.textWithoutAccount(), source.account())
            .replayWindow(properties.replayWindow())
            .timeout(properties.timeout());
    store.ifPresentOrElse(builder::store, () -> builder.name(captureName()));
    Optional.ofNullable(properties.logBudget())
        .ifPresent(size -> builder.logBudget(size.toBytes()));
    Optional.ofNullable(properties.loadRate()).ifPresent(builder::loadRate);
    if (properties.allowSameServer()) {
      builder.allowSameServer();
    }
    customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
    return builder.start();
  }

  @Bean
  Consumers sharedCaptureConsumers(SharedCapture capture, ConfigurableListableBeanFactory beans) {
    return new Consumers(capture, new Endpoints(beans, () -> source().database()));
  }

  private JdbcUrl source() {
    return Login.of(properties.source())
        .orElseGet(
            () ->
                Login.ofApplication(dataSource.getIfUnique(), environment).as(properties.source()))
        .url();
  }

  private String captureName() {
    return Objects.requireNonNullElse(
        properties.name(),
        environment.getProperty("spring.application.name", CaptureStore.DEFAULT_NAME));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class Meters {
    @Bean
    @ConditionalOnMissingBean
    CaptureMetrics sharedCaptureMetrics(SharedCapture capture) {
      return new CaptureMetrics(capture);
    }
  }
}
