/** What the kit's parts share: guarded child processes, waits and the loopback address. Not API. */
@NullMarked
package io.sharedcapture.testkit.internal;

import org.jspecify.annotations.NullMarked;
