/** Sinks that keep tables equal to their sources. */
@NullMarked
package io.sharedcapture.sink;

import org.jspecify.annotations.NullMarked;
