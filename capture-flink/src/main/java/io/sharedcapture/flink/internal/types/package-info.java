/** Flink's types and serializers for what the library encodes itself. */
@NullMarked
package io.sharedcapture.flink.internal.types;

import org.jspecify.annotations.NullMarked;
