package io.sharedcapture.flink.internal.table;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.SourceSettings;
import io.sharedcapture.flink.internal.source.StoreAddress;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.scan.Mending;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** Reads the options of a table with {@code 'connector' = 'shared-capture'}. */
public final class ConnectorFactory implements DynamicTableSourceFactory {
  private static final ConfigOption<String> URL =
      text("url", "The JDBC URL of the store's server and database.");
  private static final ConfigOption<String> USERNAME = text("username", "The store's user.");
  private static final ConfigOption<String> PASSWORD = text("password", "Its password.");
  private static final ConfigOption<String> PASSWORD_FILE =
      text("password-file", "A file on each of the cluster's machines that holds the password.");
  private static final ConfigOption<String> SUBSCRIPTION =
      text("subscription", "The subscription to read. One job at a time can.");
  private static final ConfigOption<String> TABLE =
      text("table", "The table or pattern to subscribe to, if the subscription does not exist.");
  private static final ConfigOption<String> CAPTURE =
      ConfigOptions.key("capture")
          .stringType()
          .defaultValue(CaptureStore.DEFAULT_NAME)
          .withDescription("The capture's name.");
  private static final ConfigOption<Boolean> CHANGES_ONLY =
      ConfigOptions.key("changes-only")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Pass the changes on as they are, without the existing rows and without state.");
  private static final ConfigOption<Duration> SAVEPOINT_RETENTION =
      ConfigOptions.key("savepoint-retention")
          .durationType()
          .defaultValue(SourceSettings.DEFAULT_RETENTION)
          .withDescription("For how long a savepoint can be restored once a job has read past it.");

  @Override
  public String factoryIdentifier() {
    return "shared-capture";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(URL, SUBSCRIPTION);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(
        USERNAME, PASSWORD, PASSWORD_FILE, TABLE, CAPTURE, CHANGES_ONLY, SAVEPOINT_RETENTION);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
    helper.validate();
    ReadableConfig options = helper.getOptions();
    RowType columns = (RowType) context.getPhysicalRowDataType().getLogicalType();
    List<String> key =
        IntStream.of(context.getPrimaryKeyIndexes())
            .mapToObj(columns.getFieldNames()::get)
            .toList();
    return new CapturedTable(
        () -> settings(options),
        new Declaration(columns, key, List.of()),
        context.getPhysicalRowDataType());
  }

  /**
   * Flink quotes every option beside what a factory throws, a URL's password too. So this runs
   * later.
   */
  private static SourceSettings settings(ReadableConfig options) {
    StoreAddress store = StoreAddress.of(options.get(URL), options.get(CAPTURE));
    if (options.getOptional(PASSWORD).isPresent()
        && options.getOptional(PASSWORD_FILE).isPresent()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The table has both 'password' and 'password-file'.",
          "Remove one.");
    }
    store = options.getOptional(USERNAME).map(store::withUser).orElse(store);
    store = options.getOptional(PASSWORD).map(store::withPassword).orElse(store);
    store = options.getOptional(PASSWORD_FILE).map(store::withPasswordFile).orElse(store);
    String name = options.get(SUBSCRIPTION);
    options.getOptional(TABLE).ifPresent(table -> SubscriptionRequest.of(name, table));
    return new SourceSettings(
        store,
        List.of(name),
        options.get(SAVEPOINT_RETENTION),
        options.getOptional(TABLE).orElse(null),
        !options.get(CHANGES_ONLY),
        options.get(CHANGES_ONLY) ? Mending.NEVER : Mending.ALL_COLUMNS,
        true);
  }

  private static ConfigOption<String> text(String key, String description) {
    return ConfigOptions.key(key).stringType().noDefaultValue().withDescription(description);
  }
}
