package io.sharedcapture.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.values.internal.bytes.Digest;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CursorTest {
  @Test
  void everyBookmarkComesBackFromItsText() {
    for (int seed = 0; seed < 1000; seed++) {
      Bookmark bookmark = bookmark(new Random(seed));
      Cursor cursor = new Cursor(bookmark.toText());

      assertThat(Bookmark.of(cursor)).as("seed %d", seed).isEqualTo(bookmark);
      assertThat(cursor.position().value()).isEqualTo(bookmark.position());
    }
  }

  @Test
  void theLongestCursorFitsItsColumnAndSurvivesPadding() {
    long most = Long.MAX_VALUE;
    String text =
        new Bookmark(
                most,
                Integer.MAX_VALUE,
                new FrameRef(most, Digest.zero()),
                most,
                true,
                most,
                true,
                true)
            .toText();

    assertThat(text).matches("[!-~]{1," + Cursor.MAX_LENGTH + "}");
    assertThat(new Cursor(text + " ".repeat(Cursor.MAX_LENGTH)).text()).isEqualTo(text);
  }

  @Test
  void textThatIsCutLengthenedOrAlteredAnywhereIsRefused() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      String text = bookmark(random).toText();
      for (int at = 0; at < text.length(); at++) {
        char other = (char) ('!' + (text.charAt(at) - '!' + 1 + random.nextInt(93)) % 94);
        assertRefused(text.substring(0, at));
        assertRefused(text.substring(0, at) + text.substring(at + 1));
        assertRefused(text.substring(0, at) + other + text.substring(at + 1));
        assertRefused(text + other);
      }
    }
  }

  private static void assertRefused(String text) {
    assertThat(catchThrowable(() -> new Cursor(text)))
        .as(text)
        .isInstanceOfSatisfying(
            CaptureException.class, e -> assertThat(e.reason()).isEqualTo(Reason.CURSOR_MISMATCH));
  }

  private static Bookmark bookmark(Random random) {
    FrameRef frame = new FrameRef(number(random), Digest.of(new byte[random.nextInt(1000)]));
    return new Bookmark(
        number(random),
        random.nextInt(Integer.MAX_VALUE),
        frame,
        number(random),
        random.nextBoolean(),
        number(random),
        random.nextBoolean(),
        random.nextBoolean());
  }

  private static long number(Random random) {
    return random.nextLong() >>> (1 + random.nextInt(63));
  }
}
