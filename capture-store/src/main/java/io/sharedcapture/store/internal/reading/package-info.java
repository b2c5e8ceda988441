/** The one way into the store for whoever reads the log: claims, cursors and pages. */
@NullMarked
package io.sharedcapture.store.internal.reading;

import org.jspecify.annotations.NullMarked;
