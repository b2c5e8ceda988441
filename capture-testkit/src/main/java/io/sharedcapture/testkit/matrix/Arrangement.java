package io.sharedcapture.testkit.matrix;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a case has its source and its store. The target is always on a server of its own. */
enum Arrangement {
  /** The store is on the target's server. */
  TWO_SERVERS,
  /** The store is on the source's server. */
  ONE_SERVER,
  /** The application writes to a primary, and capture reads a {@code super_read_only} replica. */
  REPLICA;

  static final String SELECTION = "sharedcapture.matrix.arrangement";

  private static final Pattern TURN = Pattern.compile("turn-(\\d{1,9})");

  /**
   * Returns cases in the selected arrangements, those of each together.
   *
   * @param selection {@code all}, one arrangement, or {@code turn-N}: each case in one, so that any
   *     three turns in a row are all
   */
  static List<Case> arrange(List<Case> cases, String selection) {
    String wanted = selection.strip().toLowerCase(Locale.ROOT);
    Matcher turn = TURN.matcher(wanted);
    List<Case> arranged = new ArrayList<>();
    for (Arrangement arrangement : values()) {
      for (Case each : cases) {
        boolean isChosen =
            turn.matches()
                ? arrangement.isTurnOf(each, Long.parseLong(turn.group(1)))
                : wanted.equals("all") || wanted.equals(arrangement.toString());
        if (isChosen) {
          arranged.add(each.in(arrangement));
        }
      }
    }
    if (arranged.isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "-D" + SELECTION + " is '" + selection + "'.",
          "Choose from two-servers, one-server, replica, all, or turn-N with any number.");
    }
    return arranged;
  }

  private boolean isTurnOf(Case each, long turn) {
    return Math.floorMod(each.name().hashCode() + turn, values().length) == ordinal();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
