package io.sharedcapture.core.internal.reader;

/** A live subscription, as the reader knows it. */
final class Subscriber {
  final long id;
  final Stream stream;
  int generation;

  /** The last operation that was answered in this run, so that a repeated marker is ignored. */
  long operation;

  Subscriber(long id, Stream stream, int generation) {
    this.id = id;
    this.stream = stream;
    this.generation = generation;
  }
}
