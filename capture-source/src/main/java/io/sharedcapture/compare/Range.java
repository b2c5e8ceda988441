package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import org.jspecify.annotations.Nullable;

/**
 * The keys after one and up to another, in the index's order. A null bound is the table's edge.
 *
 * @param after the key before the range
 * @param last the range's last key, which no row need have
 */
record Range(@Nullable Row after, @Nullable Row last) {}
