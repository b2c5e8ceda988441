/** The SQL connector, which makes a changelog of a subscription. */
@NullMarked
package io.sharedcapture.flink.internal.table;

import org.jspecify.annotations.NullMarked;
