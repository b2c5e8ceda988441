/** Real faults for tests: a proxy that disturbs MySQL connections, and a child JVM to kill. */
@NullMarked
package io.sharedcapture.testkit.fault;

import org.jspecify.annotations.NullMarked;
