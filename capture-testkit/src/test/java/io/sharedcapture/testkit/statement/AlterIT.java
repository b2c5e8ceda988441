package io.sharedcapture.testkit.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.statement.SourceCatalog;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.testkit.statement.AlterOracle.Verdict;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(TestServers.class)
class AlterIT {
  private static final long SEED = Long.getLong("alter.seed", 20);
  private static final int TABLES = Integer.getInteger("alter.tables", 25);

  static List<Named<List<String>>> scenarios() throws IOException {
    try (InputStream file = AlterIT.class.getResourceAsStream("alters.txt")) {
      List<Named<List<String>>> scenarios = new ArrayList<>();
      for (String block :
          new String(file.readAllBytes(), StandardCharsets.UTF_8).split("\n\n", -1)) {
        List<String> lines = block.lines().toList();
        scenarios.add(Named.of(lines.get(0).substring(2), lines.subList(1, lines.size())));
      }
      return scenarios;
    }
  }

  /**
   * A line that starts with a verdict and a colon is checked. The others only run, but for the one
   * that has the reader catch up.
   */
  @ParameterizedTest(name = "{0}")
  @MethodSource("scenarios")
  void theServerAgreesWithEachVerdict(List<String> lines, ServerPair servers) throws Exception {
    try (LoggedSession session = new LoggedSession(servers.source())) {
      pretendToBeBehind(session, servers);
      for (String line : lines) {
        if (line.matches("[A-Z]+: .*")) {
          String[] parts = line.split(": ", 2);
          assertThat(new AlterOracle(session).check(parts[1]))
              .as(parts[1])
              .isEqualTo(Verdict.valueOf(parts[0]));
        } else if (line.equals("-- caught up")) {
          session.lookUpIn(session.catalogAt(servers.source().url(), () -> false));
        } else {
          session.execute(line);
        }
      }
    }
  }

  @Test
  void theServerAgreesWithEveryRandomAlter(ServerPair servers) throws Exception {
    RandomAlters random = new RandomAlters(new Random(SEED));
    Map<Verdict, Integer> counts = new EnumMap<>(Verdict.class);
    try (LoggedSession session = new LoggedSession(servers.source())) {
      pretendToBeBehind(session, servers);
      for (int table = 0; table < TABLES; table++) {
        if (table == TABLES / 2) {
          session.lookUpIn(session.catalogAt(servers.source().url(), () -> false));
        }
        session.execute(random.freshTable());
        for (int i = 0; i < 24 && session.canSeal("t"); i++) {
          session.execute(random.mode());
          try {
            Verdict verdict = new AlterOracle(session).check(random.alter(session.seal("t")));
            counts.merge(verdict, 1, Integer::sum);
          } catch (LoggedSession.RefusedException e) {
            // The server logs nothing for an ALTER that it refuses.
          }
        }
      }
    }
    assertThat(counts.get(Verdict.ALTERED)).as("%s", counts).isGreaterThan(4 * TABLES);
    assertThat(counts.get(Verdict.STALE)).as("%s", counts).isGreaterThan(TABLES / 2);
  }

  /** Keeps the analyzer from taking the server's indexes in place of its own. */
  private static void pretendToBeBehind(LoggedSession session, ServerPair servers)
      throws Exception {
    SourceCatalog real = session.catalogAt(servers.source().url(), () -> false);
    session.lookUpIn(
        (SourceCatalog)
            Proxy.newProxyInstance(
                AlterIT.class.getClassLoader(),
                new Class<?>[] {SourceCatalog.class},
                (proxy, method, arguments) ->
                    method.getName().equals("changesAfter")
                        ? true
                        : method.invoke(real, arguments)));
  }
}
