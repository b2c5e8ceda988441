package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.TableName;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the caller has chosen.
 *
 * @param mapping null for the source's table name in the connection's database
 */
public record SinkSettings(
    @Nullable UnaryOperator<TableName> mapping, boolean follows, boolean initialized) {
  public static final SinkSettings DEFAULTS = new SinkSettings(null, false, false);

  public SinkSettings mappedBy(UnaryOperator<TableName> sourceToTarget) {
    return new SinkSettings(sourceToTarget, follows, initialized);
  }

  public SinkSettings following() {
    return new SinkSettings(mapping, true, initialized);
  }

  public SinkSettings takingOver() {
    return new SinkSettings(mapping, follows, true);
  }
}
