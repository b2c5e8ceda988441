package io.sharedcapture.source;

import io.sharedcapture.error.Problem;
import java.util.Optional;

/**
 * What a consumer is doing for one subscription.
 *
 * @param subscription the subscription's name
 * @param state what it is doing
 * @param problem why it is retrying or has stopped
 */
public record ConsumerStatus(String subscription, State state, Optional<Problem> problem) {
  /** What a consumer is doing. */
  public enum State {
    /** It has yet to reach the subscription's start. */
    STARTING,
    /** Another consumer has the subscription. This one takes over when that one goes. */
    STANDBY,
    /** The sink is being given the initial load. */
    LOADING,
    /** The sink has any load that was asked for, and is being given changes. */
    STREAMING,
    /** The sink, the checkpoint, the store or the load fails or hangs. It goes on by itself. */
    RETRYING,
    /** A reload has been asked for, and it has yet to reach that. */
    RELOADING,
    /** It needs a person, and the others go on; or the consumer has been closed. */
    STOPPED,
    /** The subscription was unsubscribed, and the sink has all of its changes. */
    ENDED,
    /**
     * The subscription is parked: the sink is being given changes that wait in the source's binlog.
     */
    CATCHING_UP
  }
}
