/** Real faults: a proxy that disturbs MySQL connections, and a child JVM to kill. Not API. */
@NullMarked
package io.sharedcapture.testkit.internal.fault;

import org.jspecify.annotations.NullMarked;
