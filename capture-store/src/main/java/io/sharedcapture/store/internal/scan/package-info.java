/** Reading the log: cursors, checked fetches, and the merge of streams in commit order. Not API. */
@NullMarked
package io.sharedcapture.store.internal.scan;

import org.jspecify.annotations.NullMarked;
