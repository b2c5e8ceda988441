package io.sharedcapture.sink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.catalog.Definitions;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One subscription's way to its target table, and the names that follow from that.
 *
 * @param schema the source's definition at present, as {@link Masks} and merging leave it
 * @param tenant null unless the table is a merged one
 */
public record Route(
    String subscription, TableSchema schema, TableName table, @Nullable Tenant tenant) {

  /**
   * The part of a merged table that is the subscription's.
   *
   * @param revision the table's token, once {@link MergedTable#view} has fitted the schema to it
   */
  public record Tenant(String column, String name, long revision) {
    Column definition() {
      return Column.builder(column, ColumnType.VARCHAR)
          .length(64)
          .collation("utf8mb4_bin")
          .nullable(false)
          .build();
    }
  }

  static Route of(Target target, String subscription, TableSchema source) throws SQLException {
    if (!source.hasKey()) {
      throw new StopSubscriptionException(
          subscription,
          Definitions.keyless(
              source.name(),
              "The table sink cannot copy it. Reload the subscription once you have added a key"));
    }
    String column = target.settings().tenantColumn();
    Masks masks = Masks.on(source.name(), target.settings());
    Route route =
        new Route(
            subscription,
            masks.apply(source),
            target.nameFor(source.name()),
            column == null ? null : new Tenant(column, source.name().database(), 0));
    masks.check(route);
    new StrayRules(target.settings(), target.context()).check(route);
    return route;
  }

  /** Returns the same way for another of the source's definitions. */
  Route with(TableSchema other) {
    return new Route(subscription, other, table, tenant);
  }

  /** Holds the keys that a reload has written. It exists just while one is under way. */
  public TableName writtenKeys() {
    return working("capture_keys_");
  }

  /** Takes a reload whose schema the old rows do not fit. It exists just while one is under way. */
  public TableName successor() {
    return working("capture_next_");
  }

  /** Is the old table's name for a moment, once its successor has taken its place. */
  public TableName predecessor() {
    return working("capture_past_");
  }

  public String lockName() {
    return "shared_capture.table." + hash(table.quoted().toLowerCase(Locale.ROOT));
  }

  public StopSubscriptionException unfit(String fault, String remedy) {
    return stop(Reason.TARGET_UNFIT, fault, remedy);
  }

  /** Returns a stop whose detail is a sentence about the target table. */
  public StopSubscriptionException stop(Reason reason, String fault, String remedy) {
    return new StopSubscriptionException(
        subscription, new Problem(reason, "The target table " + table + " " + fault + ".", remedy));
  }

  /** Returns what sets this subscription aside for a while, so that the others can go on. */
  public RuntimeException pause(String cause, String remedy) {
    return StopSubscriptionException.forNow(
        subscription, stop(Reason.TARGET_UNAVAILABLE, cause, remedy).problem());
  }

  public RuntimeException beingAltered() {
    return pause(
        "is being altered by another session of the sink, which follows the source's DDL",
        "Nothing is needed: its changes wait until that ends.");
  }

  private TableName working(String prefix) {
    return new TableName(
        table.database(),
        prefix + hash(table.table() + (tenant == null ? "" : "\0" + tenant.name())));
  }

  private static String hash(String text) {
    return Digest.of(text.getBytes(UTF_8)).toString().substring(0, 24);
  }
}
