/** Splits a logged statement into tokens, by the server's rules. */
@NullMarked
package io.sharedcapture.core.internal.statement.syntax;

import org.jspecify.annotations.NullMarked;
