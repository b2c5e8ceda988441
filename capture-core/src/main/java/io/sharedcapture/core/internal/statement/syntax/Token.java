package io.sharedcapture.core.internal.statement.syntax;

/**
 * A range of a statement's bytes.
 *
 * @param word a {@link Kind#WORD} in upper case, a {@link Kind#SYMBOL} itself, or else empty
 * @param inVersionedComment whether the text after the token is inside {@code /*! ...}
 */
public record Token(Kind kind, int start, int end, String word, boolean inVersionedComment) {
  /** The lexical class of a token. */
  public enum Kind {
    /** A keyword or a bare identifier. */
    WORD,
    /** An identifier that cannot be a keyword: it is quoted, or part of a dotted name. */
    NAME,
    STRING,
    NUMBER,
    /** {@code X'1f'} or {@code 0x1f}. */
    HEX,
    /** {@code B'01'} or {@code 0b01}. */
    BITS,
    VARIABLE,
    SYMBOL,
    END
  }

  /** Says whether the token can name something. */
  public boolean isIdentifier() {
    return kind == Kind.WORD || kind == Kind.NAME;
  }
}
