package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.state.Registration;

/** A live subscription, as the reader knows it. */
final class Subscriber {
  final long id;
  final SubscriptionRequest request;
  final Stream stream;
  int generation;

  /** Whether it is loading a table that is not known at present. */
  boolean loadWaits;

  Subscriber(Registration row, Stream stream, int generation) {
    this.id = row.id();
    this.request = row.request();
    this.stream = stream;
    this.generation = generation;
  }
}
