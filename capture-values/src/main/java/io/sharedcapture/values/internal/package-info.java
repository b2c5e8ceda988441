/** What the other modules share. Nothing under an {@code internal} package is API. */
@NullMarked
package io.sharedcapture.values.internal;

import org.jspecify.annotations.NullMarked;
