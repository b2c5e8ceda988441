package io.sharedcapture.testkit.matrix;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One row of the matrix.
 *
 * @param outcome what its script must have shown by the time it ends
 */
record Case(String name, Outcome outcome, Servers servers, Arrangement arrangement, Script script) {
  static final String SELECTION = "sharedcapture.matrix.cases";

  enum Outcome {
    /** Source and target agree, the checkpoints are at the head, and the audit is exact. */
    CONVERGES,
    /** It stops or refuses with the named reason, and has changed nothing. */
    HOLDS
  }

  enum Servers {
    /** The run's servers. */
    PAIR,
    /** The run's source, for the store and the target too, in any arrangement. */
    ONE,
    /** A source of its own, with GTIDs on and no history. */
    FRESH_SOURCE
  }

  interface Script {
    void run(Trial trial) throws Exception;
  }

  static Case converges(String name, Script script) {
    return new Case(name, Outcome.CONVERGES, Servers.PAIR, Arrangement.TWO_SERVERS, script);
  }

  static Case holds(String name, Script script) {
    return new Case(name, Outcome.HOLDS, Servers.PAIR, Arrangement.TWO_SERVERS, script);
  }

  Case on(Servers other) {
    return new Case(name, outcome, other, arrangement, script);
  }

  Case in(Arrangement other) {
    return new Case(name, outcome, servers, other, script);
  }

  /** Returns its name, with its arrangement unless that is the usual one. */
  String title() {
    return arrangement == Arrangement.TWO_SERVERS ? name : name + "@" + arrangement;
  }

  /** Picks cases by names with commas between them, in which a star stands for any text. */
  static List<Case> select(List<Case> all, String selection) {
    List<String> wanted = Stream.of(selection.split(",", -1)).map(String::strip).toList();
    for (String name : wanted) {
      if (all.stream().noneMatch(each -> each.isNamed(name))) {
        throw new CaptureException(
            Reason.INVALID_ARGUMENT,
            "-D" + SELECTION + " asks for '" + name + "', which is no case of this matrix.",
            "Choose from " + all.stream().map(Case::name).collect(joining(", ")) + ".");
      }
    }
    return all.stream().filter(each -> wanted.stream().anyMatch(each::isNamed)).toList();
  }

  private boolean isNamed(String wanted) {
    return name.matches(Pattern.quote(wanted).replace("*", "\\E.*\\Q"));
  }
}
