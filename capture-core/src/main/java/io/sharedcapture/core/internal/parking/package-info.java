/**
 * Lets the source's binlog hold what a consumer is behind by, and starts subscriptions in the past.
 */
@NullMarked
package io.sharedcapture.core.internal.parking;

import org.jspecify.annotations.NullMarked;
