/** The owner's side of patterns: listing the source, and ending what listeners have left. */
@NullMarked
package io.sharedcapture.core.internal.pattern;

import org.jspecify.annotations.NullMarked;
