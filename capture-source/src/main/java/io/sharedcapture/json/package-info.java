/** Changes as JSON: in the library's own exact form, and in Debezium's. */
@NullMarked
package io.sharedcapture.json;

import org.jspecify.annotations.NullMarked;
