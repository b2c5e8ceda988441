/** Comparing a table with its copy. Start at {@link io.sharedcapture.compare.TableComparer}. */
@NullMarked
package io.sharedcapture.compare;

import org.jspecify.annotations.NullMarked;
