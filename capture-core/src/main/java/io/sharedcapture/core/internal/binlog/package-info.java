/** The binlog's wire format: packets, events and GTIDs, read as a stream in bounded memory. */
@NullMarked
package io.sharedcapture.core.internal.binlog;

import org.jspecify.annotations.NullMarked;
