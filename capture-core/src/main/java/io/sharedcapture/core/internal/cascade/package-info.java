/** Foreign keys whose cascades the binlog lacks: which there are, and how far a change can go. */
@NullMarked
package io.sharedcapture.core.internal.cascade;

import org.jspecify.annotations.NullMarked;
