/** The parts behind the capture's front. Nothing under an {@code internal} package is API. */
@NullMarked
package io.sharedcapture.core.internal;

import org.jspecify.annotations.NullMarked;
