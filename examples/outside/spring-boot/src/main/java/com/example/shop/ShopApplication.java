package com.example.shop;

import io.sharedcapture.core.CaptureMetrics;
import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/**
 * Keeps a copy of one table in the application's own database. Spring closes the beans against the
 * order of their dependencies: the consumer, the capture, the store and then the pool.
 */
@SpringBootApplication
public class ShopApplication {
  public static void main(String[] arguments) {
    SpringApplication.run(ShopApplication.class, arguments);
  }

  @Bean
  CaptureStore store(DataSource dataSource) {
    return CaptureStore.open(dataSource, "shop");
  }

  @Bean
  SharedCapture sharedCapture(CaptureStore store, @Value("${shop.source-url}") String sourceUrl) {
    return SharedCapture.builder().source(sourceUrl).store(store).start();
  }

  @Bean
  LogConsumer copy(
      CaptureStore store,
      SharedCapture capture,
      DataSource dataSource,
      @Value("${shop.table}") String table) {
    return CapturedLogSource.of(store, capture.subscribe("copy", table))
        .consume(MySqlTableSink.into(dataSource));
  }

  @Bean
  CaptureMetrics captureMetrics(SharedCapture capture) {
    return new CaptureMetrics(capture);
  }

  @Bean
  HealthIndicator captureHealthIndicator(SharedCapture capture, LogConsumer copy) {
    return () -> {
      ReaderStatus reader = capture.readerStatus();
      ConsumerStatus consumer = copy.status().get(0);
      boolean well = reader.problem().isEmpty() && consumer.problem().isEmpty();
      return (well ? Health.up() : Health.down())
          .withDetail("reader", reader.health())
          .withDetail("consumer", consumer.state())
          .build();
    };
  }
}
