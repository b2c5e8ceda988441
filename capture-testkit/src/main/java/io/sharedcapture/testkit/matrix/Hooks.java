package io.sharedcapture.testkit.matrix;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The child's armed hooks. It tells the test of each one that it passes or that strikes. */
final class Hooks {
  private static final class Armed {
    final Hook.Action action;
    final CompletableFuture<Boolean> freed = new CompletableFuture<>();
    int passesLeft;

    Armed(Hook.Action action, int passes) {
      this.action = action;
      this.passesLeft = passes;
    }
  }

  private final Map<Hook, Armed> armed = new EnumMap<>(Hook.class);
  private final Consumer<String> tell;

  Hooks(Consumer<String> tell) {
    this.tell = tell;
  }

  synchronized void arm(Hook hook, Hook.Action action, int passes) {
    armed.put(hook, new Armed(action, passes));
  }

  synchronized void free(Hook hook) {
    Armed removed = armed.remove(hook);
    if (removed != null) {
      removed.freed.complete(true);
    }
  }

  void pass(Hook hook) {
    tell.accept("passed " + hook);
    Armed due = claim(hook);
    if (due != null) {
      tell.accept("struck " + hook);
      if (due.action != Hook.Action.PAUSE) {
        throw new IllegalStateException("The fault matrix fails this call, at " + hook);
      }
      due.freed.join();
    }
  }

  private synchronized @Nullable Armed claim(Hook hook) {
    Armed waiting = armed.get(hook);
    if (waiting == null) {
      return null;
    }
    int left = waiting.passesLeft--;
    return left == 0 || (left < 0 && waiting.action == Hook.Action.FAIL) ? waiting : null;
  }
}
