/** The programs that the README and the guide show. */
@NullMarked
package io.sharedcapture.examples;

import org.jspecify.annotations.NullMarked;
