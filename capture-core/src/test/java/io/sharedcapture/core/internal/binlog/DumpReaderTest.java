package io.sharedcapture.core.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sharedcapture.core.internal.binlog.Binlog.Body;
import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.reader.Assembler;
import io.sharedcapture.core.internal.reader.Outbox;
import io.sharedcapture.core.internal.reader.ReaderContext;
import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DumpReaderTest {
  private static final long FOUR_GIB = 1L << 32;
  private static final Body COMMIT = body(EventType.XID, 8);
  private static final int SIZE = Binlog.size(COMMIT);

  /** Notes what it is given. */
  private static final class Notes implements EventHandler {
    final List<Event> events = new ArrayList<>();
    final List<EventEnd> ends = new ArrayList<>();
    boolean wantsLargeEvents = true;
    EventEnd resumedAt;
    int resumed;
    int idle;

    @Override
    public void resumed(EventEnd at) {
      resumedAt = at;
      resumed++;
    }

    @Override
    public boolean needsWhole(Event start) {
      return wantsLargeEvents;
    }

    @Override
    public void handle(Event event) {
      events.add(
          new Event(
              event.type(),
              event.reader().raw(event.length()),
              event.length(),
              event.whole(),
              true,
              event.flags()));
    }

    @Override
    public void passed(EventEnd end) {
      ends.add(end);
    }

    @Override
    public void idle() {
      idle++;
    }

    List<Long> offsets() {
      return ends.stream().map(EventEnd::offset).toList();
    }
  }

  private Notes notes = new Notes();

  @Test
  void eventsAroundThePacketLimitArriveWhole() {
    int filling = Binlog.LARGEST_PACKET - 1 - Binlog.size(body(0, 0));
    for (int length : new int[] {filling - 1, filling, filling + 1, filling + 5}) {
      Body large = body(EventType.WRITE_ROWS, length);

      assertThat(read(at(100), dump(100, large, COMMIT))).isInstanceOf(EOFException.class);

      assertThat(Arrays.mismatch(notes.events.get(0).body(), large.bytes().array())).isEqualTo(-1);
      assertThat(notes.offsets())
          .containsExactly(100L + Binlog.size(large), 100L + Binlog.size(large) + SIZE);
    }
  }

  @Test
  void ofALargeEventThatIsNotNeededOnlyTheStartIsKept() {
    notes.wantsLargeEvents = false;

    assertThat(read(at(100), Binlog.wire(dump(100, body(EventType.WRITE_ROWS, 1 << 20), COMMIT))))
        .isInstanceOf(EOFException.class);

    assertThat(notes.events).extracting(Event::whole).containsExactly(false, true);
  }

  @Test
  void offsetsGoOnPastFourGibibytes() {
    long from = FOUR_GIB - SIZE - 1;

    read(at(from), dump(from, COMMIT, COMMIT, COMMIT));

    assertThat(notes.offsets())
        .containsExactly(FOUR_GIB - 1, FOUR_GIB - 1 + SIZE, FOUR_GIB - 1 + 2L * SIZE);
  }

  @Test
  void aPlacePastFourGibibytesIsAskedForFromTheStartOfItsFile() {
    assertThat(after(new EventEnd("binlog.1", FOUR_GIB + SIZE - 1, SIZE, 0, 0)).place().offset())
        .isEqualTo(FOUR_GIB - 1);
    assertThat(after(new EventEnd("binlog.1", FOUR_GIB + SIZE, SIZE, 0, 0)).place().offset())
        .isEqualTo(4);
  }

  @Test
  void whatLiesBeforeTheResumePointIsCheckedAndNotHandedOn() {
    List<byte[]> dump = dump(100, body(EventType.QUERY, 40), COMMIT, body(EventType.GTID, 42));
    read(at(100), dump);

    read(after(notes.ends.get(1)), dump);

    assertThat(notes.resumed).isOne();
    assertThat(notes.events).extracting(Event::type).containsExactly(EventType.GTID);
  }

  @Test
  void aBinlogWithAnotherEventAtTheResumePointIsRefused() {
    read(at(100), dump(100, COMMIT));
    DumpStart start = after(notes.ends.get(0));

    for (Body other :
        List.of(
            new Body(EventType.XID, new ByteWriter().littleEndian(7, 8)), body(EventType.XID, 9))) {
      assertThat(read(start, dump(100, other, COMMIT)))
          .isInstanceOfSatisfying(
              CaptureException.class, e -> assertThat(e.reason()).isEqualTo(Reason.BINLOG_LOST));
      assertThat(notes.resumed).isZero();
      assertThat(notes.events).isEmpty();
    }
  }

  @Test
  void anEventThatIsLeftOutEndsTheDump() {
    List<byte[]> dump = dump(100, COMMIT, COMMIT, COMMIT);
    dump.remove(3);

    assertThat(read(at(100), dump)).hasMessage("The event after binlog.1:131 did not arrive");
    assertThat(notes.events).hasSize(1);
  }

  @Test
  void anEventThatIsLeftOutAtTheEndOfAFileEndsTheDump() {
    Body rotation =
        new Body(
            EventType.ROTATE, new ByteWriter().littleEndian(4, 8).raw("binlog.2".getBytes(UTF_8)));
    List<byte[]> dump = dump(100, COMMIT, COMMIT, rotation);
    assertThat(read(at(100), dump)).isInstanceOf(EOFException.class);
    dump.remove(3);

    assertThat(read(at(100), dump)).hasMessage("The event after binlog.1:131 did not arrive");
  }

  @Test
  void aDumpByGtidsMayLeaveEventsOut() {
    List<byte[]> dump = dump(100, COMMIT, COMMIT, COMMIT);
    dump.remove(3);

    read(new DumpStart.AfterGtids("", new BinlogPlace("binlog.1", 500)), dump);

    assertThat(notes.offsets()).containsExactly(100L + SIZE, 100L + 3L * SIZE);
  }

  @Test
  void aDumpByGtidsThatLeavesOutTheLastEventsStillReachesTheEndAndNoPlaceBefore() {
    List<byte[]> dump = dump(100, COMMIT);
    dump.add(Binlog.event(body(EventType.HEARTBEAT, 8), 400, 0, true));
    dump.add(Binlog.event(body(EventType.HEARTBEAT, 8), 500, 0, true));

    read(new DumpStart.AfterGtids("", new BinlogPlace("binlog.1", 500)), dump);

    assertThat(notes.offsets()).containsExactly(100L + SIZE, 500L);
  }

  @Test
  void aPlaceThatWasReachedWithoutAnEventIsRefusedInAFileOfAnotherTime() {
    read(at(100), dump(100));
    EventEnd place = notes.resumedAt;

    assertThat(read(after(place), dump(100, COMMIT))).isInstanceOf(EOFException.class);
    assertThat(
            read(
                after(new EventEnd("binlog.1", 100, 0, place.fingerprint() - 1, 0)),
                dump(100, COMMIT)))
        .isInstanceOfSatisfying(
            CaptureException.class, e -> assertThat(e.reason()).isEqualTo(Reason.BINLOG_LOST));
  }

  @Test
  void noEventWithAnAlteredBitIsHandedOn() {
    for (int bit = 0; bit < SIZE * 8; bit++) {
      List<byte[]> dump = dump(100, COMMIT, COMMIT);
      dump.get(2)[bit / 8] ^= (byte) (1 << (bit % 8));

      assertThat(read(at(100), dump))
          .as("bit %d", bit)
          .isInstanceOfAny(IOException.class, MalformedBytesException.class);
      assertThat(notes.events).as("bit %d", bit).isEmpty();
    }
  }

  @Test
  void aSourceWithoutChecksumsStillGivesFingerprints() {
    List<byte[]> dump = new ArrayList<>(Binlog.opening(new BinlogPlace("binlog.1", 100), false));
    dump.add(Binlog.event(COMMIT, 96 + SIZE, 0, false));
    dump.add(Binlog.event(COMMIT, 92 + 2L * SIZE, 0, false));

    read(at(100), Binlog.wire(dump));

    assertThat(notes.events).extracting(Event::length).containsExactly(8, 8);
    assertThat(notes.ends).extracting(EventEnd::fingerprint).doesNotHaveDuplicates();
  }

  @Test
  void aCompressedTransactionIsPassedOnlyOnceItsChecksumHolds() {
    List<byte[]> dump =
        dump(100, Binlog.compressed(List.of(body(EventType.WRITE_ROWS, 200_000), COMMIT)));
    read(at(100), dump);
    assertThat(notes.events).extracting(Event::length).containsExactly(200_000, 8);
    assertThat(notes.ends).hasSize(1);

    dump.get(2)[dump.get(2).length - 1] ^= 1;

    assertThat(read(at(100), dump)).hasMessageContaining("checksum");
    assertThat(notes.ends).isEmpty();
  }

  @Test
  void aHeartbeatMeansIdleAndMovesNothing() {
    List<byte[]> dump = dump(100, COMMIT, COMMIT);
    dump.add(3, Binlog.event(body(EventType.HEARTBEAT, 8), 100 + SIZE, 0, true));

    read(at(100), dump);

    assertThat(notes.idle).isOne();
    assertThat(notes.offsets()).containsExactly(100L + SIZE, 100L + 2L * SIZE);
  }

  @Test
  void anErrorPacketEndsTheDumpWithTheServersWords() {
    byte[] text = "#HY000Could not find the log".getBytes(UTF_8);
    ByteWriter wire =
        Binlog.packets(dump(100))
            .littleEndian(text.length + 3L, 4)
            .u8(0xFF)
            .littleEndian(1236, 2)
            .raw(text);

    assertThat(read(at(100), new ByteArrayInputStream(wire.toByteArray())))
        .hasMessage("Could not find the log")
        .isInstanceOfSatisfying(
            DumpException.class, e -> assertThat(e.isUnreadableBinlog()).isTrue());
  }

  @Test
  void anUnknownEventStopsTheReaderUnlessTheServerCallsItIgnorable() {
    List<byte[]> dump = dump(100);
    dump.add(Binlog.event(body(99, 8), 100 + SIZE, 0x80, true));
    dump.add(Binlog.event(body(98, 8), 100 + 2L * SIZE, 0, true));
    DumpStart.AtPlace start = at(100);
    ReaderLimits limits = new ReaderLimits(1, 1, 1);
    Root root = new Root(1, new Root.Epoch(1, 1), "", null, 1, 0, 0, 0, 0, null, 0);
    Assembler assembler =
        new Assembler(
            new LogState(root, start.resumePoint(), List.of(), List.of()),
            new ReaderContext(
                limits, name -> name, true, new ActiveLoads(), ids -> List.of(), null, () -> {}),
            new Outbox(limits, start.resumePoint(), "", start, any -> true));

    assertThatExceptionOfType(MalformedBytesException.class)
        .isThrownBy(() -> new DumpReader(start, assembler).read(Binlog.wire(dump)))
        .withMessage("an event has the unknown type 98");
  }

  /** Reads a dump into fresh notes, and returns what ended it. */
  private Throwable read(DumpStart start, List<byte[]> dump) {
    notes = new Notes();
    return read(start, Binlog.wire(dump));
  }

  private Throwable read(DumpStart start, InputStream wire) {
    return catchThrowable(() -> new DumpReader(start, notes).read(wire));
  }

  private static List<byte[]> dump(long from, Body... bodies) {
    List<byte[]> events = new ArrayList<>(Binlog.opening(new BinlogPlace("binlog.1", from), true));
    long offset = from;
    for (Body body : bodies) {
      offset += Binlog.size(body);
      events.add(Binlog.event(body, offset, 0, true));
    }
    return events;
  }

  private static DumpStart.AtPlace at(long offset) {
    return after(new EventEnd("binlog.1", offset, 0, 0, 0));
  }

  private static DumpStart.AtPlace after(EventEnd end) {
    return new DumpStart.AtPlace(
        new ResumePoint(
            "",
            new BinlogPlace(end.file(), end.offset()),
            end.size(),
            end.fingerprint(),
            "",
            true));
  }

  private static Body body(int type, int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return new Body(type, new ByteWriter(length).raw(bytes));
  }
}
