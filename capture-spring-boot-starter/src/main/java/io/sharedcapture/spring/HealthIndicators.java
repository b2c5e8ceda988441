package io.sharedcapture.spring;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/**
 * The health component {@code sharedCapture}. Boot 4 has moved the health API to another package.
 * Neither class is a {@code Configuration}, so that no component scan finds it without its capture.
 */
final class HealthIndicators {
  private static final String BEAN = "sharedCaptureHealthIndicator";
  private static final String ENABLED = "management.health.sharedcapture.enabled";
  private static final String OF_BOOT_4 =
      "org.springframework.boot.health.contributor.HealthIndicator";

  private HealthIndicators() {}

  @ConditionalOnClass(name = OF_BOOT_4)
  @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
  static final class OfBoot4 {
    @Bean(BEAN)
    @ConditionalOnMissingBean(name = BEAN)
    HealthIndicator indicator(Consumers consumers) {
      return () -> {
        Report report = consumers.report();
        return Health.status(report.status()).withDetails(report.details()).build();
      };
    }
  }

  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnMissingClass(OF_BOOT_4)
  @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
  static final class OfBoot3 {
    @Bean(BEAN)
    @ConditionalOnMissingBean(name = BEAN)
    org.springframework.boot.actuate.health.HealthIndicator indicator(Consumers consumers) {
      return () -> {
        Report report = consumers.report();
        return org.springframework.boot.actuate.health.Health.status(report.status())
            .withDetails(report.details())
            .build();
      };
    }
  }
}
