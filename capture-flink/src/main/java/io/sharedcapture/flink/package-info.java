/** A source for Apache Flink that reads subscriptions from the log. */
@NullMarked
package io.sharedcapture.flink;

import org.jspecify.annotations.NullMarked;
