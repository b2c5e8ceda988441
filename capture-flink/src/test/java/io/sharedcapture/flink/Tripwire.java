package io.sharedcapture.flink;

import io.sharedcapture.testkit.internal.Await;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.table.functions.ScalarFunction;

/** Slows a job and makes it fail. Flink copies its functions, so each finds this by a number. */
public final class Tripwire {
  private static final Map<Integer, Tripwire> ALL = new ConcurrentHashMap<>();
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  final int number = NUMBERS.incrementAndGet();
  private final AtomicBoolean armed = new AtomicBoolean();
  private volatile boolean slow = true;

  /** For SQL: {@code WHERE passes(number, any column)}. */
  public static final class Passes extends ScalarFunction {
    private static final long serialVersionUID = 1;

    public boolean eval(Integer wire, Integer unused) {
      return pass(wire);
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  static Tripwire create() {
    Tripwire wire = new Tripwire();
    ALL.put(wire.number, wire);
    return wire;
  }

  /**
   * Takes a millisecond until the first failure, so that checkpoints fall in the middle of the
   * work.
   */
  static boolean pass(int number) {
    Tripwire wire = ALL.get(number);
    if (wire.armed.getAndSet(false)) {
      wire.slow = false;
      throw new IllegalStateException("The test makes this task fail.");
    } else if (wire.slow) {
      LockSupport.parkNanos(1_000_000);
    }
    return true;
  }

  /** Makes the next record fail, and waits until one has. */
  void trip() {
    armed.set(true);
    Await.until("the task fails", () -> !armed.get());
  }
}
