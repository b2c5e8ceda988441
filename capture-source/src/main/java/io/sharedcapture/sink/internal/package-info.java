/**
 * The table sink's rules, which are the same for every server. What differs between servers is
 * behind {@code Dialect}, {@code TargetTable} and {@code Rows}.
 */
@NullMarked
package io.sharedcapture.sink.internal;

import org.jspecify.annotations.NullMarked;
