/** The soak test: a long run of writes, churn and kills. */
@NullMarked
package io.sharedcapture.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
