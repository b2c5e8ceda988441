/**
 * What servers and faults share: guarded child processes, waits and the loopback address. Not API.
 */
@NullMarked
package io.sharedcapture.testkit.server.internal;

import org.jspecify.annotations.NullMarked;
