package io.sharedcapture.values;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(TestServers.class)
class CharsetIT {
  @Test
  void everyCollationOfTheServerBelongsToTheRightCharacterSet(ServerPair servers) {
    List<List<String>> collations =
        servers
            .source()
            .query(
                """
        SELECT ID, COLLATION_NAME, CHARACTER_SET_NAME, MAXLEN
        FROM information_schema.COLLATIONS JOIN information_schema.CHARACTER_SETS USING (CHARACTER_SET_NAME)""");

    assertThat(collations)
        .hasSizeGreaterThan(250)
        .allSatisfy(
            row -> {
              MySqlCharset charset = MySqlCharset.named(row.get(2)).orElseThrow();
              assertThat(MySqlCharset.ofCollationId(Integer.parseInt(row.get(0))))
                  .contains(charset);
              assertThat(MySqlCharset.ofCollation(row.get(1))).contains(charset);
              assertThat(charset.maxBytesPerCharacter()).isEqualTo(Integer.parseInt(row.get(3)));
            });
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "UTF.*|UCS2|BINARY")
  void everyCodeIsTheCharacterThatTheServerConvertsItTo(MySqlCharset charset, ServerPair servers) {
    String codes = "SELECT n AS code FROM b";
    if (charset.maxBytesPerCharacter() > 1) {
      codes += " UNION ALL SELECT x.n << 8 | y.n FROM b x, b y WHERE x.n > 127";
    }
    if (charset.maxBytesPerCharacter() == 3) {
      codes +=
          " UNION ALL SELECT 143 << 16 | x.n << 8 | y.n FROM b x, b y WHERE x.n > 127 AND y.n > 127";
    }
    if (charset.maxBytesPerCharacter() == 4) {
      codes +=
          " UNION ALL SELECT w.n << 24 | x.n << 16 | y.n << 8 | z.n FROM b w, b x, b y, b z"
              + " WHERE w.n IN (129, 130, 131, 132, 144, 227) AND x.n BETWEEN 48 AND 57 AND y.n > 128 AND z.n BETWEEN 48 AND 57";
    }
    List<List<String>> rows =
        servers
            .source()
            .query(
                "WITH RECURSIVE b (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM b WHERE n < 255)"
                    + " SELECT HEX(CHAR(code)), HEX(CONVERT(CONVERT(CHAR(code) USING "
                    + charset.sqlName()
                    + ") USING utf16)) FROM ("
                    + codes
                    + ") codes");

    List<String> missing = new ArrayList<>();
    for (List<String> row : rows) {
      byte[] code = HexFormat.of().parseHex(row.get(0));
      String converted =
          row.get(1) == null ? "" : new String(HexFormat.of().parseHex(row.get(1)), UTF_16BE);
      String decoded = charset.decode(code, 0, code.length);
      boolean substituted =
          converted.isEmpty()
              || (converted.contains("?") && code[0] != '?')
              || (converted.equals("\ufffd") && code.length < 4);
      if (decoded == null
          ? !substituted
          : !decoded.equals(converted) || (substituted && decoded.length() == 1)) {
        missing.add(row.get(0) + "=" + (substituted ? "?" : row.get(1)));
      }
    }
    assertThat(rows).hasSizeGreaterThanOrEqualTo(256);
    assertThat(missing).isEmpty();
  }
}
