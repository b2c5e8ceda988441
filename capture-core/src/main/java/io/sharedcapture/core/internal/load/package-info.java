/**
 * The initial load: chunks that are read between two places in the binlog, while changes keep
 * flowing.
 */
@NullMarked
package io.sharedcapture.core.internal.load;

import org.jspecify.annotations.NullMarked;
