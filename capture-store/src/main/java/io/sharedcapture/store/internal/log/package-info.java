/** The log's tables, and all that writes to them: the owner's commits and the pruner. Not API. */
@NullMarked
package io.sharedcapture.store.internal.log;

import org.jspecify.annotations.NullMarked;
