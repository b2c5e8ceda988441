/** The one exception that the library throws, and its reason codes. */
@NullMarked
package io.sharedcapture.error;

import org.jspecify.annotations.NullMarked;
