/** Markers: rows in the control table that give a request its place in the binlog. */
@NullMarked
package io.sharedcapture.core.internal.marker;

import org.jspecify.annotations.NullMarked;
