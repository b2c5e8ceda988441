package io.sharedcapture.store.internal;

/**
 * What {@link io.sharedcapture.store.CaptureStore} extends, so that the library's other modules
 * reach its parts through {@link StoreParts#behind}, and no method of the API shows them.
 */
public abstract class StoreFront {
  final StoreParts parts;

  protected StoreFront(StoreParts parts) {
    this.parts = parts;
  }
}
