/**
 * The definitions of captured tables: names, columns and indexes, as they were when sealed. All are
 * immutable. Apart from {@link io.sharedcapture.schema.TableName}, these records may gain
 * components, so their constructors and record patterns are not a promise. A sink receives them;
 * its tests make them with {@link io.sharedcapture.schema.Column#builder} and {@link
 * io.sharedcapture.schema.TableSchema#of}.
 */
@NullMarked
package io.sharedcapture.schema;

import org.jspecify.annotations.NullMarked;
