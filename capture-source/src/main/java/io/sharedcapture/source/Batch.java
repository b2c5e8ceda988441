package io.sharedcapture.source;

import io.sharedcapture.change.Change;
import java.util.List;

/**
 * Changes in commit order, over all of a consumer's subscriptions. It is never empty.
 *
 * @param changes whole source transactions, unless one alone exceeds the batch limit
 * @param endsTransaction false if the last transaction goes on in the next batch
 */
public record Batch(List<Change> changes, boolean endsTransaction) {}
