/**
 * The fault matrix: extend {@link CallbackSinkMatrix} or {@link JdbcSinkMatrix} to run it on a
 * sink.
 */
@NullMarked
package io.sharedcapture.testkit.matrix;

import org.jspecify.annotations.NullMarked;
