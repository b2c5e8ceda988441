/**
 * The source server over JDBC: its settings, its binlog files, and the connections that write
 * markers.
 */
@NullMarked
package io.sharedcapture.core.internal.server;

import org.jspecify.annotations.NullMarked;
