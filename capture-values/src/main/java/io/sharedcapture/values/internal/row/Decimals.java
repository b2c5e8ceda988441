package io.sharedcapture.values.internal.row;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * MySQL's binary DECIMAL: groups of nine digits counted from the point, each a big-endian number.
 * The first bit is inverted, and a negative value has every bit inverted as well.
 */
final class Decimals {
  private static final int GROUP = 9;
  private static final int LONG_DIGITS = 18;
  private static final int[] GROUP_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
  private static final int[] POWERS = {
    1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
  };

  private Decimals() {}

  static int size(int precision, int scale) {
    return bytesFor(precision - scale) + bytesFor(scale);
  }

  static int powerOfTen(int exponent) {
    return POWERS[exponent];
  }

  static BigDecimal read(ByteReader in, int precision, int scale) {
    long small = 0;
    BigInteger large = BigInteger.ZERO;
    boolean negative = false;
    for (int done = 0; done < precision; ) {
      int digits = groupDigits(done, precision, scale);
      int bits = 8 * GROUP_BYTES[digits];
      long group = in.bigEndian(GROUP_BYTES[digits]);
      if (done == 0) {
        negative = group >>> (bits - 1) == 0;
        group ^= 1L << (bits - 1);
      }
      group = negative ? ~group & ((1L << bits) - 1) : group;
      if (group >= POWERS[digits]) {
        throw new MalformedBytesException("a DECIMAL has a digit above 9");
      }
      if (precision <= LONG_DIGITS) {
        small = small * POWERS[digits] + group;
      } else {
        large = large.multiply(BigInteger.valueOf(POWERS[digits])).add(BigInteger.valueOf(group));
      }
      done += digits;
    }
    BigDecimal magnitude =
        precision <= LONG_DIGITS ? BigDecimal.valueOf(small, scale) : new BigDecimal(large, scale);
    return negative ? magnitude.negate() : magnitude;
  }

  /**
   * Appends a number that is given in plain ASCII digits.
   *
   * @throws IllegalArgumentException if the type cannot hold it exactly
   */
  static void write(byte[] text, int precision, int scale, ByteWriter out) {
    int first = text.length > 0 && text[0] == '-' ? 1 : 0;
    int point = first;
    while (point < text.length && text[point] != '.') {
      point++;
    }
    int whole = precision - scale;
    boolean zero = true;
    for (int i = first; i < text.length; i++) {
      if (i != point && text[i] != '0') {
        zero = false;
        if (text[i] < '0' || text[i] > '9' || i < point - whole || i > point + scale) {
          throw new IllegalArgumentException("the number does not fit");
        }
      }
    }
    int start = out.size();
    for (int done = 0; done < precision; ) {
      int digits = groupDigits(done, precision, scale);
      int group = 0;
      for (int place = done; place < done + digits; place++) {
        int at = point - whole + place + (place < whole ? 0 : 1);
        group = group * 10 + (at >= first && at < text.length ? text[at] - '0' : 0);
      }
      out.bigEndian(first == 1 && !zero ? ~group : group, GROUP_BYTES[digits]);
      done += digits;
    }
    out.array()[start] ^= (byte) 0x80;
  }

  private static int groupDigits(int done, int precision, int scale) {
    int leading = (precision - scale) % GROUP;
    return done == 0 && leading > 0 ? leading : Math.min(GROUP, precision - done);
  }

  private static int bytesFor(int digits) {
    return digits / GROUP * GROUP_BYTES[GROUP] + GROUP_BYTES[digits % GROUP];
  }
}
