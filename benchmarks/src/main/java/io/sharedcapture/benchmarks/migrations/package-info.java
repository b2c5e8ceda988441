/** The migration test: random DDL and DML through the table sink, with kills. */
@NullMarked
package io.sharedcapture.benchmarks.migrations;

import org.jspecify.annotations.NullMarked;
