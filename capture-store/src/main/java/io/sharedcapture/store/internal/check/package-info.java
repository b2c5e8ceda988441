/** Checks of a store: its links at start-up, and everything in the verifier. Not API. */
@NullMarked
package io.sharedcapture.store.internal.check;

import org.jspecify.annotations.NullMarked;
