/** Connections to a MySQL server, their settings, and statements on them. Not API. */
@NullMarked
package io.sharedcapture.values.internal.sql;

import org.jspecify.annotations.NullMarked;
