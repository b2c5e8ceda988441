package io.sharedcapture.core.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class GtidsTest {
  @Test
  void aSetContainsAnotherOnlyIfNoHoleOrOriginIsMissing() {
    GtidSet set = GtidSet.parse("a:1-5:7-9:tag:1,\nb:1");

    assertThat(List.of("", "a:2-4:9", "A:tag:1,b:1"))
        .allMatch(text -> set.containsAll(GtidSet.parse(text)));
    assertThat(List.of("a:5-7", "a:10", "b:tag:1", "c:1"))
        .noneMatch(text -> set.containsAll(GtidSet.parse(text)));
  }

  private static final String A = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
  private static final String B = "f0000000-0000-0000-0000-000000000001";

  @Test
  void theServersTextHasOneFormWhateverItsOrderCaseAndLineBreaks() {
    String text = B + ":7,\n3E11FA47-71CA-11E1-9E33-C80AA9429562:9-12:1-3:4:Tag_1:2:5-6:_b:1";

    assertThat(GtidSet.parse(text))
        .hasToString(A + ":1-4:9-12," + A + ":_b:1-1," + A + ":tag_1:2-2:5-6," + B + ":7-7");
    assertThat(GtidSet.parse("")).hasToString("");
  }

  @Test
  void numbersAddedInAnyOrderKeepExactlyTheirHoles() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      GtidSet set = GtidSet.parse("");
      BitSet added = new BitSet();
      for (int left = 1 + random.nextInt(60); left > 0; left--) {
        int number = 1 + random.nextInt(40);
        set.add(A, number);
        added.set(number);
      }
      StringBuilder expected = new StringBuilder(A);
      for (int first = added.nextSetBit(0);
          first >= 0;
          first = added.nextSetBit(added.nextClearBit(first))) {
        expected.append(':').append(first).append('-').append(added.nextClearBit(first) - 1);
      }
      assertThat(set).as("seed %d", seed).hasToString(expected.toString());
      assertThat(GtidSet.parse(set.toString())).hasToString(expected.toString());
    }
  }

  @Test
  void aReplicatedTransactionHasTheTimeOfItsFirstCommit() {
    ByteWriter body =
        plain().raw(new byte[17]).littleEndian(2_000 | 1L << 55, 7).littleEndian(1_000, 7);

    assertThat(read(EventType.GTID, body))
        .isEqualTo(new GtidEvent(UUID.fromString(A), "", 1L << 40, 1_000));
  }

  @Test
  void anEventWithoutTimesStillHasItsGtid() {
    GtidEvent event = read(EventType.GTID, plain());

    assertThat(event.origin() + ":" + event.number()).isEqualTo(A + ":1099511627776");
    assertThat(event.micros()).isZero();
  }

  @Test
  void aTaggedEventHoldsNumbersOfEveryWidth() {
    for (int bits = 0; bits < 63; bits++) {
      GtidEvent event = read(EventType.GTID_TAGGED, tagged(1L << bits));

      assertThat(event)
          .isEqualTo(
              new GtidEvent(UUID.fromString(A), "orders", 1L << bits, 1_700_000_000_000_000L));
      assertThat(event.origin()).isEqualTo(A + ":orders");
    }
  }

  @Test
  void aTaggedEventWithoutANumberIsMalformed() {
    assertThatExceptionOfType(MalformedBytesException.class)
        .isThrownBy(() -> read(EventType.GTID_TAGGED, tagged(0)));
  }

  private static ByteWriter plain() {
    return new ByteWriter().u8(1).raw(uuidBytes()).littleEndian(1L << 40, 8);
  }

  private static ByteWriter tagged(long number) {
    ByteWriter out = numbers(new ByteWriter(), 1, 60, 0, 0, 1, 1);
    for (byte part : uuidBytes()) {
      numbers(out, part & 0xFF);
    }
    numbers(out, 2, number << 1, 3, 6).raw("orders".getBytes(UTF_8));
    return numbers(out, 4, 10, 5, 12, 6, 1_700_000_000_000_000L, 8, 300, 9, 90_700);
  }

  /** Writes each number after as many ones as bytes follow its first, and a zero. */
  private static ByteWriter numbers(ByteWriter out, long... values) {
    for (long value : values) {
      int more = Math.max(0, 63 - Long.numberOfLeadingZeros(value)) / 7;
      if (more >= 8) {
        out.u8(0xFF).littleEndian(value, 8);
      } else {
        out.littleEndian((value << (more + 1)) | ((1L << more) - 1), more + 1);
      }
    }
    return out;
  }

  private static byte[] uuidBytes() {
    return HexFormat.of().parseHex(A.replace("-", ""));
  }

  private static GtidEvent read(int type, ByteWriter body) {
    return GtidEvent.read(new Event(type, body.array(), body.size(), true, false, 0));
  }
}
