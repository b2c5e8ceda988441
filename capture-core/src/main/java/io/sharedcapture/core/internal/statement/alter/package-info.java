/**
 * Works out the schema that an ALTER TABLE leaves, where the old rows provably keep their values.
 */
@NullMarked
package io.sharedcapture.core.internal.statement.alter;

import org.jspecify.annotations.NullMarked;
