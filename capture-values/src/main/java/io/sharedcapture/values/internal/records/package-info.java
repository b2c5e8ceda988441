/** Reading rows into a user's records. */
@NullMarked
package io.sharedcapture.values.internal.records;

import org.jspecify.annotations.NullMarked;
