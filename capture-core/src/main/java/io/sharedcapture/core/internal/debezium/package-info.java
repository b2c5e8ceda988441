/**
 * Debezium's MySQL connector in its embedded engine: the only package that imports Debezium or
 * Kafka.
 *
 * <p>It extends classes that are not a stable API, so the version is pinned.
 */
@NullMarked
package io.sharedcapture.core.internal.debezium;

import org.jspecify.annotations.NullMarked;
