package io.sharedcapture.core.internal.statement;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A statement that begins or decides an XA transaction, as the server writes it into the binlog.
 *
 * @param xid in the form of {@link Statement#xid}
 */
public record XaStep(Verb verb, String xid) {

  /** What it does. {@code ONE_PHASE} commits a transaction that was never prepared. */
  public enum Verb {
    START,
    COMMIT,
    ROLLBACK,
    ONE_PHASE
  }

  private static final Pattern TEXT =
      Pattern.compile(
          "XA (START|COMMIT|ROLLBACK) X'((?:\\p{XDigit}{2})*)',X'((?:\\p{XDigit}{2})*)',(-?\\d+)( ONE PHASE)?");

  public static Optional<XaStep> of(QueryEvent event) {
    byte[] text = event.text();
    return text.length > 0 && text[0] == 'X'
        ? of(new String(text, StandardCharsets.ISO_8859_1))
        : Optional.empty();
  }

  public static Optional<XaStep> of(String text) {
    Matcher step = TEXT.matcher(text);
    if (!step.matches()) {
      return Optional.empty();
    }
    HexFormat hex = HexFormat.of();
    return Optional.of(
        new XaStep(
            step.group(5) == null ? Verb.valueOf(step.group(1)) : Verb.ONE_PHASE,
            Statement.xid(
                new BigInteger(step.group(4)).intValue(),
                hex.parseHex(step.group(2)),
                hex.parseHex(step.group(3)))));
  }
}
