package io.sharedcapture.source;

import io.sharedcapture.change.TableEvent;
import java.util.List;

/**
 * One cascade that the source did not log, as each of a consumer's subscriptions that it can have
 * reached sees it. It is never empty.
 *
 * @param events one for each such subscription, all with the same version
 * @param endsTransaction false if its source transaction goes on in the sink's next call
 */
public record Cascades(List<TableEvent.Cascaded> events, boolean endsTransaction) {}
