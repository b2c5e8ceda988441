/** Says what a statement in the binlog means for transactions and for sealed tables. */
@NullMarked
package io.sharedcapture.core.internal.statement;

import org.jspecify.annotations.NullMarked;
