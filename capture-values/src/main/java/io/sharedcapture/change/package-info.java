/**
 * What a consumer sees: changes, their rows, and the events between them. All are immutable. The
 * records for a column's values, such as {@link io.sharedcapture.change.EnumValue}, will keep their
 * components, and may be constructed and taken apart.
 */
@NullMarked
package io.sharedcapture.change;

import org.jspecify.annotations.NullMarked;
