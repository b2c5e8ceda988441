/**
 * The protocol's decisions: binlog events go in, and commits for the store come out. It does no I/O
 * of its own, so a simulation can drive it.
 */
@NullMarked
package io.sharedcapture.core.internal.reader;

import org.jspecify.annotations.NullMarked;
