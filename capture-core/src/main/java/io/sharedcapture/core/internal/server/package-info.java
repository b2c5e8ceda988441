/** The source server over JDBC: its settings, its binlog files, and what it has committed. */
@NullMarked
package io.sharedcapture.core.internal.server;

import org.jspecify.annotations.NullMarked;
