/** The operator's commands, on the public API alone. */
@NullMarked
package io.sharedcapture.cli;

import org.jspecify.annotations.NullMarked;
