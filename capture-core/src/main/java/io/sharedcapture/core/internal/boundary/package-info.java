/** Finds each request its place in the binlog, and the definition that holds there. */
@NullMarked
package io.sharedcapture.core.internal.boundary;

import org.jspecify.annotations.NullMarked;
