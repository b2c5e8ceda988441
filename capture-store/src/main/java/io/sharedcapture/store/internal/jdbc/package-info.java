/** The storage in InnoDB: all of the store's SQL, and none of its rules. Not API. */
@NullMarked
package io.sharedcapture.store.internal.jdbc;

import org.jspecify.annotations.NullMarked;
