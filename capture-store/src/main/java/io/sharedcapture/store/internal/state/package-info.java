/** What the store keeps beside its frames, as values, and the changes they can make. Not API. */
@NullMarked
package io.sharedcapture.store.internal.state;

import org.jspecify.annotations.NullMarked;
