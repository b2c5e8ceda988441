package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Applies the binlog's edits to a JSON value. Each has an operation, a path and maybe a value. */
final class JsonEdits {
  // Operation 0 replaces.
  private static final int INSERT = 1;
  private static final int REMOVE = 2;

  /** One step of a path, which like a key is held with a character for each byte. */
  private static final Pattern STEP =
      Pattern.compile(
          """
          \\.(?:"(?<quoted>(?:[^"\\\\]++|\\\\.)*+)"|(?<plain>[^.\\["]++))\
          |\\[(?<last>last-?)?(?<index>\\d{0,10})]""");

  private static final Pattern ESCAPE = Pattern.compile("\\\\(u00[0-7][0-9a-fA-F]|.)");

  private JsonEdits() {}

  static void apply(ByteReader edits, JsonTree document) {
    while (edits.remaining() > 0) {
      int operation = edits.u8();
      String path = new String(edits.raw(edits.packedInteger()), ISO_8859_1);
      require(operation <= REMOVE && path.startsWith("$"));
      JsonTree value =
          operation == REMOVE
              ? null
              : JsonTree.read(new ByteReader(edits.raw(edits.packedInteger())));
      Matcher step = STEP.matcher(path).region(1, path.length());
      JsonTree parent = document;
      require(step.lookingAt());
      while (step.end() < path.length()) {
        parent = child(parent, step);
        require(step.region(step.end(), path.length()).lookingAt());
      }
      edit(parent, step, operation == INSERT, value);
    }
  }

  /** Only an insert may name what is not there. Without a value, it removes. */
  private static void edit(
      JsonTree parent, Matcher step, boolean inserts, @Nullable JsonTree value) {
    if (step.group("index") == null) {
      Map<String, JsonTree> members = parent.members();
      JsonTree old = value == null ? members.remove(key(step)) : members.put(key(step), value);
      require(inserts == (old == null));
      return;
    }
    List<JsonTree> elements = parent.elements();
    long index = index(step, elements);
    require(inserts || (index >= 0 && index < elements.size()));
    if (value == null) {
      elements.remove((int) index);
    } else if (inserts) {
      elements.add((int) Math.max(0, Math.min(index, elements.size())), value);
    } else {
      elements.set((int) index, value);
    }
  }

  private static JsonTree child(JsonTree parent, Matcher step) {
    if (step.group("index") == null) {
      JsonTree member = parent.members().get(key(step));
      if (member == null) {
        throw misfit();
      }
      return member;
    }
    long index = index(step, parent.elements());
    require(index >= 0 && index < parent.elements().size());
    return parent.elements().get((int) index);
  }

  private static long index(Matcher step, List<JsonTree> elements) {
    long number = Long.parseLong("0" + step.group("index"));
    return step.group("last") == null ? number : elements.size() - 1 - number;
  }

  private static String key(Matcher step) {
    String quoted = step.group("quoted");
    return quoted == null
        ? step.group("plain")
        : ESCAPE.matcher(quoted).replaceAll(escape -> unescaped(escape.group(1)));
  }

  private static String unescaped(String escape) {
    int known = "\"\\bfnrt".indexOf(escape.charAt(0));
    require(known >= 0 || escape.length() > 1);
    char meant =
        known >= 0 ? "\"\\\b\f\n\r\t".charAt(known) : (char) Integer.parseInt(escape, 1, 5, 16);
    return Matcher.quoteReplacement(String.valueOf(meant));
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw misfit();
    }
  }

  private static MalformedBytesException misfit() {
    return new MalformedBytesException("an edit does not fit its JSON value");
  }
}
