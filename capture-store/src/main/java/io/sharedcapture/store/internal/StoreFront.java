package io.sharedcapture.store.internal;

/**
 * What {@code CaptureStore} extends, so that the library's other modules reach its doors through
 * {@link Doors#of}, and no method of the API shows them.
 */
public abstract class StoreFront {
  final Doors doors;

  protected StoreFront(Doors doors) {
    this.doors = doors;
  }
}
