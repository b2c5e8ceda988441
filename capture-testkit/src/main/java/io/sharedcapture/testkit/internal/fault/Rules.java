package io.sharedcapture.testkit.internal.fault;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A proxy's armed rules. A packet sets off the oldest rule that matches, and uses it up. */
final class Rules {
  enum Action {
    HOLD,
    CUT_CLIENT,
    HOLD_REPLY,
    LOSE_REPLY
  }

  record RequestRule(Request request, Action action, Fault fault) {}

  /** Edits the event's packet in place or, with no edit, holds it. */
  record EventRule(BinlogEvent event, @Nullable Consumer<Packet> edit, Fault fault) {}

  private record ArmedEvent(EventRule rule, Map<Conversation, Integer> stepsSeen) {}

  private final List<RequestRule> requests = new ArrayList<>();
  private final List<ArmedEvent> events = new ArrayList<>();

  synchronized void arm(RequestRule rule) {
    requests.add(rule);
  }

  synchronized void arm(EventRule rule) {
    events.add(new ArmedEvent(rule, new HashMap<>()));
  }

  synchronized @Nullable RequestRule claim(SentStatement statement, Conversation conversation) {
    requests.removeIf(rule -> rule.fault().isEnded());
    for (int i = 0; i < requests.size(); i++) {
      if (requests.get(i).request().matches(statement, conversation::transaction)) {
        return requests.remove(i);
      }
    }
    return null;
  }

  synchronized @Nullable EventRule claim(Packet event, Conversation conversation) {
    events.removeIf(armed -> armed.rule().fault().isEnded());
    ArmedEvent claimed = null;
    for (ArmedEvent armed : events) {
      List<Predicate<Packet>> steps = armed.rule().event().steps();
      int seen = armed.stepsSeen().getOrDefault(conversation, 0);
      if (steps.get(seen).test(event)) {
        if (seen + 1 < steps.size()) {
          armed.stepsSeen().put(conversation, seen + 1);
        } else if (claimed == null) {
          claimed = armed;
        }
      }
    }
    if (claimed == null) {
      return null;
    }
    events.remove(claimed);
    return claimed.rule();
  }
}
