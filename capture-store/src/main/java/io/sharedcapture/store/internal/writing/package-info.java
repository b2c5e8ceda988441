/** The one way into the store for whoever writes the log: lease, commits, pruning. Not API. */
@NullMarked
package io.sharedcapture.store.internal.writing;

import org.jspecify.annotations.NullMarked;
