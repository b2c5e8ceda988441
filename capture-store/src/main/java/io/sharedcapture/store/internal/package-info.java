/** The parts behind the store's front. Nothing under an {@code internal} package is API. */
@NullMarked
package io.sharedcapture.store.internal;

import org.jspecify.annotations.NullMarked;
