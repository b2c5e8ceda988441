package io.sharedcapture.core.internal.server;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;

/** Checks that a server is fit to hold the store, and writes nothing. */
public final class StoreChecks {
  private static final long LEAST_PACKET = 40 << 20;

  private StoreChecks() {}

  /**
   * Adds to the findings, and returns them.
   *
   * @param forbiddenUuid the server that the store may not be on, or the empty string
   */
  public static Findings run(Sql sql, String forbiddenUuid, Findings findings) throws SQLException {
    ServerProfile server = ServerProfile.read(sql, "");
    if (!forbiddenUuid.isEmpty() && server.value("server_uuid").equals(forbiddenUuid)) {
      findings.refusals().add(sameServer(forbiddenUuid));
    }
    long packet = sql.number("SELECT @@max_allowed_packet");
    if (packet < LEAST_PACKET) {
      findings
          .refusals()
          .add(
              unfit(
                  "has max_allowed_packet="
                      + packet
                      + ", and the largest change needs "
                      + LEAST_PACKET,
                  server.hosting().howToSet("max_allowed_packet", "67108864")));
    }
    ServerProfile.refusalOfLocks(sql)
        .map(said -> unfit("refuses a named lock: " + said, ServerProfile.LOCKS_REMEDY))
        .ifPresent(findings.refusals()::add);
    if (!server.value("innodb_flush_log_at_trx_commit").equals("1")) {
      findings
          .warnings()
          .add(
              unfit(
                  "can lose commits in a crash. Consumers that had read them would then need a reload",
                  server.hosting().howToSet("innodb_flush_log_at_trx_commit", "1")));
    }
    return findings;
  }

  private static Problem sameServer(String uuid) {
    return new Problem(
        Reason.SAME_SERVER,
        "The store is on the source's own server, whose server_uuid is " + uuid + ".",
        "Name a store on a second server. If this one is meant, name no store, or set allowSameServer(): every change is then written there twice.");
  }

  private static Problem unfit(String what, String remedy) {
    return new Problem(Reason.STORE_UNFIT, "The store's server " + what + ".", remedy);
  }
}
