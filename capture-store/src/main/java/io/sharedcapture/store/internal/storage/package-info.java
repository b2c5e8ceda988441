/** The store's rows and transactions, as interfaces. No rule lives here. Not API. */
@NullMarked
package io.sharedcapture.store.internal.storage;

import org.jspecify.annotations.NullMarked;
