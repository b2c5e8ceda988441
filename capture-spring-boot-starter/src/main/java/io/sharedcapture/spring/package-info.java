/**
 * Runs a capture in a Spring Boot application, and feeds what has {@link
 * io.sharedcapture.spring.OnChange}.
 */
@NullMarked
package io.sharedcapture.spring;

import org.jspecify.annotations.NullMarked;
