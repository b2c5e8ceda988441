package io.sharedcapture.source;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.store.Cursor;
import java.util.List;
import java.util.Optional;

/**
 * A bounded part of a subscription's range: changes, or one event, or nothing new.
 *
 * @param changes the changes, in commit order
 * @param event the event, on a page without changes. Only a {@link TableEvent.Cascaded} lies inside
 *     a transaction
 * @param next where the next page begins. It can move although the page is empty
 * @param endsTransaction false if the last transaction goes on in the next page
 * @param atHead whether the log held nothing more when the page was read. A parked subscription can
 *     have more in the source's binlog
 * @param ended whether the subscription was unsubscribed, and this is its last page
 */
public record Page(
    List<Change> changes,
    Optional<TableEvent> event,
    Cursor next,
    boolean endsTransaction,
    boolean atHead,
    boolean ended) {}
