/** Throwaway MySQL servers for tests, which need no set-up and leave nothing behind. */
@NullMarked
package io.sharedcapture.testkit.server;

import org.jspecify.annotations.NullMarked;
