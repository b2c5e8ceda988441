/** What a consumer sees: changes, their rows, and the events between them. */
@NullMarked
package io.sharedcapture.change;

import org.jspecify.annotations.NullMarked;
