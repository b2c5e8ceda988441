/** The initial load: chunks that are read between two markers, while changes keep flowing. */
@NullMarked
package io.sharedcapture.core.internal.load;

import org.jspecify.annotations.NullMarked;
