/** Threads that are asked to stop, and their waits. Not API. */
@NullMarked
package io.sharedcapture.store.internal.threads;

import org.jspecify.annotations.NullMarked;
