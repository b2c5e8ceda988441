package io.sharedcapture.values.internal.row;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Prints doubles as MySQL does: with the fewest digits that read back as the same double. */
final class Doubles {
  private static final int SAFE_DIGITS = 15;

  private Doubles() {}

  static String format(double value) {
    if (value == 0) {
      return Double.doubleToRawLongBits(value) == 0 ? "0" : "-0";
    }
    BigDecimal shortest = shortest(value);
    int point = shortest.precision() - shortest.scale();
    if (point > -SAFE_DIGITS && (point <= SAFE_DIGITS || shortest.scale() > 0)) {
      return shortest.toPlainString();
    }
    return shortest.movePointLeft(point - 1).stripTrailingZeros().toPlainString()
        + "e"
        + (point - 1);
  }

  /** Before Java 19, {@code Double.toString} sometimes gives more digits than are needed. */
  private static BigDecimal shortest(double value) {
    boolean subnormal = Math.abs(value) < Double.MIN_NORMAL;
    BigDecimal quick = BigDecimal.valueOf(value).stripTrailingZeros();
    if (quick.precision() <= SAFE_DIGITS && !subnormal) {
      return quick;
    }
    BigDecimal exact = new BigDecimal(value);
    for (int digits = subnormal ? 1 : SAFE_DIGITS; ; digits++) {
      BigDecimal nearest = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
      if (nearest.doubleValue() == value) {
        return nearest.stripTrailingZeros();
      }
      // Above a power of two, the next double is twice as far away as below it.
      BigDecimal outward = exact.round(new MathContext(digits, RoundingMode.UP));
      if (outward.doubleValue() == value) {
        return outward.stripTrailingZeros();
      }
    }
  }
}
