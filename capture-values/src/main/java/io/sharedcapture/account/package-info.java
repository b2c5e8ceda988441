/** What the library logs in to a server with. */
@NullMarked
package io.sharedcapture.account;

import org.jspecify.annotations.NullMarked;
