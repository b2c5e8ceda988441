package io.sharedcapture.core;

import io.sharedcapture.store.StoreStatus;

/**
 * A capture's whole status.
 *
 * @param reader this process's reader
 * @param store the log, the subscriptions and their consumers, in whichever process they run
 */
public record CaptureStatus(ReaderStatus reader, StoreStatus store) {}
