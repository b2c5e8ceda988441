/** Reads the definitions of named tables from a server. Not API. */
@NullMarked
package io.sharedcapture.values.internal.catalog;

import org.jspecify.annotations.NullMarked;
