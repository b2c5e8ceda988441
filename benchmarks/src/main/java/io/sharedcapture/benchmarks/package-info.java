/** The benchmarks and the soak test, as commands. */
@NullMarked
package io.sharedcapture.benchmarks;

import org.jspecify.annotations.NullMarked;
