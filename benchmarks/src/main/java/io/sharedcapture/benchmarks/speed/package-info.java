/** The benchmarks: each sets up servers, and has its subjects measured in JVMs of their own. */
@NullMarked
package io.sharedcapture.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
