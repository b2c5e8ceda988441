/** A tour of the library on two throwaway servers, which {@code ./run demo} starts. */
@NullMarked
package io.sharedcapture.examples.demo;

import org.jspecify.annotations.NullMarked;
