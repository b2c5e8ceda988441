/** The enumerator and the readers of Flink's source API. */
@NullMarked
package io.sharedcapture.flink.internal.source;

import org.jspecify.annotations.NullMarked;
