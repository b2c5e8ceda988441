/** Help for a host's own tests: a running capture, and changes that need no database. */
@NullMarked
package io.sharedcapture.testkit;

import org.jspecify.annotations.NullMarked;
