/** Child processes that cannot outlive this JVM. Not API. */
@NullMarked
package io.sharedcapture.testkit.server.internal;

import org.jspecify.annotations.NullMarked;
