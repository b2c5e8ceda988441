package io.sharedcapture.flink;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** The manual's page for Flink, and the Java that it shows. */
@SuppressWarnings("serial")
final class Manual {
  private Manual() {}

  static List<String> blocks(String language) throws IOException {
    return Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
        .matcher(Files.readString(Path.of("..", "docs", "flink.md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  static DataStream<Change> changes(StreamExecutionEnvironment env) {
    Source<Change, ?, ?> source =
        SharedCaptureSource.of("jdbc:mysql://db1:3306/shared_capture?user=flink", "default")
            .passwordFile("/run/secrets/capture")
            .subscriptions("orders", "tenants")
            .build();
    env.enableCheckpointing(10_000);
    DataStream<Change> changes =
        env.fromSource(source, WatermarkStrategy.forMonotonousTimestamps(), "shop").uid("shop");
    return changes;
  }

  static Source<String, ?, ?> lines(SharedCaptureSource builder) {
    ChangeMapper<String> lines =
        new ChangeMapper<>() {
          @Override
          public void change(Change change, Collector<String> out) {
            out.collect(change.kind() + " " + change.row().toMap());
          }

          @Override
          public void event(TableEvent event, Collector<String> out) {
            if (event instanceof TableEvent.Truncated) {
              out.collect("TRUNCATE " + event.schema().name());
            }
          }
        };
    return builder.build(Types.STRING, lines);
  }
}
