package io.sharedcapture.store.internal.frame;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.RowImages;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class FrameCodecTest {
  private static final int SEEDS = 150;
  private static final long TOKEN = 42;
  private static final TableSchema TABLE =
      TableSchema.of(
          new TableName("shop", "stock"),
          List.of(
              Column.builder("id", ColumnType.INT).nullable(false).build(),
              Column.builder("data", ColumnType.BLOB).build()),
          "id");
  private static final RowLayout LAYOUT = RowLayout.of(TABLE);

  private record Entry(long position, Commit commit, ChangeKind kind, Row before, Row after) {}

  private record Sample(List<Entry> entries, byte[] payload) {}

  @Test
  void changesComeBackAsTheyWereWritten() {
    Set<Byte> codecs = new HashSet<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      Sample sample = sample(new Random(seed));
      codecs.add(sample.payload()[0]);

      assertThat(read(sample.payload(), new ArrayList<>()))
          .as("seed %d", seed)
          .isEqualTo(sample.entries());
    }
    assertThat(codecs).hasSize(2);
  }

  @Test
  void aPayloadThatIsCutOrAlteredFailsItsDigest() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      Frame frame = frame(sample(random).payload());
      byte[] cut = Arrays.copyOf(frame.payload(), random.nextInt(frame.payload().length));

      assertThat(frame.isIntact(TOKEN)).isTrue();
      assertThat(
              List.of(
                  new Frame(frame.link(), cut),
                  new Frame(frame.link(), altered(frame.payload(), random))))
          .as("seed %d", seed)
          .noneMatch(damaged -> damaged.isIntact(TOKEN));
    }
  }

  @Test
  void theDigestCoversEveryFieldOfTheHeaderAndTheCapturesToken() {
    List<Digest> digests = new ArrayList<>();
    for (int field = 0; field <= 16; field++) {
      int[] one = new int[17];
      one[field] = 1;
      FrameHeader header =
          new FrameHeader(
              one[1],
              one[2],
              one[3] == 0 ? FrameKind.GROUP : FrameKind.GAP,
              new FrameRef(one[4], Digest.of(new byte[one[5]])),
              one[6],
              one[7],
              one[8],
              one[9],
              one[10],
              one[11],
              one[12],
              new PieceRef(one[13], one[14], Digest.of(new byte[one[15]])));
      digests.add(header.digest(one[16], new byte[0]));
    }
    assertThat(digests).doesNotHaveDuplicates();
  }

  @Test
  void evenWithoutItsDigestACutPayloadGivesNoWrongRow() {
    int malformed = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      Sample sample = sample(random);
      for (int round = 0; round < 20; round++) {
        List<Entry> got = new ArrayList<>();
        byte[] cut = Arrays.copyOf(sample.payload(), random.nextInt(sample.payload().length));
        malformed += isMalformed(seed, () -> read(cut, got)) ? 1 : 0;

        assertThat(got).as("seed %d", seed).isEqualTo(sample.entries().subList(0, got.size()));
      }
    }
    assertThat(malformed).isGreaterThan(SEEDS * 15);
  }

  @Test
  void evenWithoutItsDigestAnAlteredPayloadDecodesOrIsMalformed() {
    int malformed = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      byte[] payload = sample(random).payload();
      for (int round = 0; round < 40; round++) {
        malformed +=
            isMalformed(seed, () -> read(altered(payload, random), new ArrayList<>())) ? 1 : 0;
      }
    }
    assertThat(malformed).isGreaterThan(SEEDS);
  }

  @Test
  void aSizeOrCountThatTheBytesCannotHoldAllocatesNothing() {
    byte[] zstdOfAGibibyte =
        new ByteWriter()
            .u8(1)
            .littleEndian(0xFD2F_B528L, 4)
            .u8(0xA0)
            .littleEndian(1 << 30, 4)
            .littleEndian(1, 3)
            .toByteArray();
    byte[] endlessText =
        new ByteWriter().u8(0).u8(GroupWriter.ORIGIN).varint(Integer.MAX_VALUE - 8).toByteArray();

    assertThatExceptionOfType(MalformedBytesException.class)
        .isThrownBy(() -> Payloads.unpack(zstdOfAGibibyte))
        .withMessageContaining("no valid size");
    assertThatExceptionOfType(MalformedBytesException.class)
        .isThrownBy(() -> read(endlessText, new ArrayList<>()))
        .withMessageContaining("exceeds the bytes left");
  }

  @Test
  void theOtherContentsRoundTripAndAreMalformedWhenCut() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      Digest digest = Digest.of(new byte[seed]);
      ResumePoint point =
          new ResumePoint(
              "server",
              new BinlogPlace("bïnlog.1", number(random)),
              number(random),
              random.nextLong(),
              "a:1-5",
              random.nextBoolean());
      Ack ack =
          new Ack(
              point,
              number(random),
              List.of(new Ack.Covered(number(random), new FrameRef(number(random), digest))));
      Barrier barrier =
          new Barrier(
              Barrier.Kind.values()[seed % 4],
              number(random),
              random.nextInt(1000),
              number(random),
              random.nextBoolean());
      SchemaSeal seal =
          new SchemaSeal(
              SchemaSeal.Cause.values()[seed % 4], TABLE, List.of("data"), Map.of("id", "old"));
      StagedPart part =
          new StagedPart(
              number(random),
              new PieceRef(number(random), seed, digest),
              number(random),
              number(random),
              number(random));
      Prepared xa =
          new Prepared(
              "X'61',X'',1",
              number(random),
              List.of(part),
              List.of(TABLE.name()),
              random.nextBoolean());
      Problem gap = new Problem(Reason.GAP, "Detail " + seed + ".", "Remedy.");

      check(ack, ack.write().toByteArray(), Ack::read);
      check(barrier, barrier.write().toByteArray(), Barrier::read);
      check(seal, seal.write().toByteArray(), SchemaSeal::read);
      check(xa, xa.toBytes(), Prepared::read);
      check(gap, Problems.write(gap).toByteArray(), Problems::read);
    }
  }

  private static <T> void check(T value, byte[] bytes, Function<ByteReader, T> reader) {
    assertThat(reader.apply(new ByteReader(bytes))).isEqualTo(value);
    for (int length = 0; length < bytes.length; length++) {
      ByteReader cut = new ByteReader(bytes, 0, length);
      assertThatExceptionOfType(MalformedBytesException.class)
          .as("%s cut to %d", value, length)
          .isThrownBy(() -> reader.apply(cut));
    }
  }

  private static boolean isMalformed(int seed, Runnable decoding) {
    try {
      decoding.run();
      return false;
    } catch (MalformedBytesException e) {
      return true;
    } catch (RuntimeException e) {
      throw new AssertionError("Seed " + seed + " gave another error", e);
    }
  }

  private static Sample sample(Random random) {
    GroupWriter writer = new GroupWriter();
    List<Entry> entries = new ArrayList<>();
    long position = 1 + (number(random) >> 1);
    for (int transactions = 1 + random.nextInt(5); transactions > 0; transactions--) {
      Commit commit =
          new Commit(
              "origin" + random.nextInt(2), number(random), number(random) >> 8, position, 100);
      writer.transaction(commit);
      for (int ordinal = random.nextInt(40); ordinal < 90; ordinal += 1 + random.nextInt(80)) {
        ChangeKind kind = ChangeKind.values()[random.nextInt(4)];
        ByteWriter images = new ByteWriter();
        int count = 1 + random.nextInt(4);
        for (int i = 0; i < count; i++) {
          Row before =
              kind == ChangeKind.UPDATE || kind == ChangeKind.DELETE ? row(random, images) : null;
          Row after = kind == ChangeKind.DELETE ? null : row(random, images);
          entries.add(new Entry(position + ordinal + i, commit, kind, before, after));
        }
        writer.run(kind, ordinal, count, images.array(), 0, images.size());
        ordinal += count - 1;
      }
      position += commit.positions() + random.nextInt(3);
    }
    return new Sample(entries, Payloads.pack(writer.content()));
  }

  private static Row row(Random random, ByteWriter images) {
    Map<String, Object> values = new HashMap<>(Map.of("id", random.nextInt()));
    byte[] data = new byte[random.nextInt(40)];
    random.nextBytes(data);
    values.put("data", random.nextInt(4) == 0 ? null : data);
    Row row = RowImages.of(TABLE, values);
    images.raw(RowImages.bytes(row));
    return row;
  }

  private static List<Entry> read(byte[] payload, List<Entry> into) {
    GroupReader reader = new GroupReader(frame(payload), null, LAYOUT);
    while (reader.next()) {
      Change change = reader.change("stock", false);
      into.add(
          new Entry(
              change.version(), reader.commit(), change.kind(), change.before(), change.after()));
    }
    return into;
  }

  private static Frame frame(byte[] payload) {
    FrameHeader header =
        new FrameHeader(
            2,
            1,
            FrameKind.GROUP,
            FrameRef.none(),
            1,
            0,
            1,
            Long.MAX_VALUE,
            0,
            0,
            payload.length,
            null);
    return new Frame(new Link(header, header.digest(TOKEN, payload)), payload);
  }

  private static byte[] altered(byte[] sound, Random random) {
    byte[] bytes = sound.clone();
    bytes[random.nextInt(1 + random.nextInt(bytes.length))] ^= (byte) (1 + random.nextInt(255));
    return bytes;
  }

  /** Returns a number of any width that is not negative. */
  private static long number(Random random) {
    return random.nextLong() >>> (1 + random.nextInt(63));
  }
}
