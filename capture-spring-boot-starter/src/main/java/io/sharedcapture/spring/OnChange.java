package io.sharedcapture.spring;

import io.sharedcapture.change.Change;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.Sink;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Subscribes to a table, and delivers its existing rows and then its every change. Of all instances
 * of the application, one gets them and the others stand by.
 *
 * <p>On a method that takes a {@link Change} or a {@link Batch}, that is at least once: a call that
 * throws is made again. Such a method is not told of a truncate, and gets a reload's rows as
 * changes.
 *
 * <p>On a bean that is a {@link Sink} or a {@link JdbcSink}, by its class or its {@code @Bean}
 * method, it has that sink's own contract.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface OnChange {
  /**
   * The table or a pattern, such as {@code shop.orders} or {@code shop.*}. Without a database it is
   * in that of the source's URL. Like every text here, it may have {@code ${...}} placeholders.
   */
  String value();

  /**
   * The subscription's name, under which it goes on after a restart; by default the table's, with
   * its database, and for a pattern with {@code all:} before that. Each use of one table needs its
   * own.
   */
  String name() default "";

  /** The columns, beside the key's; by default all. */
  String[] columns() default {};

  /** Whether to leave out the existing rows. */
  boolean changesOnly() default false;

  /**
   * Whether to do without the changes that a foreign key makes where the source does not log them,
   * as on MySQL 8. A method cannot be told of those, so by default its subscription stops at one.
   */
  boolean acceptUnloggedCascades() default false;

  /** The name of a {@code DeadLetters} bean. By default a failing change is tried without end. */
  String deadLetters() default "";
}
