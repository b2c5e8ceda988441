/** Connections, statements and server-side locks. Not API. */
@NullMarked
package io.sharedcapture.store.internal.jdbc;

import org.jspecify.annotations.NullMarked;
