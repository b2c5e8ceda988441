/** The table sink's dialect for PostgreSQL. */
@NullMarked
package io.sharedcapture.sink.internal.postgres;

import org.jspecify.annotations.NullMarked;
