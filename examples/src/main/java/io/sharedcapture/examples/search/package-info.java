/** A sink of the host's own: a small search index in files, with its checkpoints beside it. */
@NullMarked
package io.sharedcapture.examples.search;

import org.jspecify.annotations.NullMarked;
