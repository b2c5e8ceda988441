package io.sharedcapture.flink;

import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.net.URL;
import java.util.List;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** Flink's own tests of a source. Each of their splits is a table. */
@Tag("external")
@ExtendWith(TestServers.class)
class SourceSuiteIT extends SourceTestSuiteBase<String> {
  @TestEnv final MiniClusterTestEnvironment flink = new MiniClusterTestEnvironment();
  @TestSemantics final CheckpointingMode[] semantics = {CheckpointingMode.EXACTLY_ONCE};
  @TestContext final ExternalContextFactory<Tables> contexts = Tables::new;

  private ServerPair servers;
  private Tables latest;

  @BeforeAll
  void open(ServerPair servers) {
    this.servers = servers;
  }

  /**
   * The suite submits its bounded jobs here, and a subscription is bounded once it is unsubscribed.
   */
  @Override
  protected JobClient submitJob(StreamExecutionEnvironment env, String name) throws Exception {
    if (latest.bounded) {
      latest.names.forEach(latest.bakery.capture::unsubscribe);
    }
    return super.submitJob(env, name);
  }

  private static Source<String, ?, ?> texts(SharedCaptureSource source) {
    return source.build(Types.STRING, (change, out) -> out.collect(change.row().getString("text")));
  }

  private final class Tables implements DataStreamSourceExternalContext<String> {
    final Bakery bakery = new Bakery(servers);
    final List<String> names;
    boolean bounded;
    private int written;

    /** The suite may make the source before its splits, and the source wants them to exist. */
    Tables(String test) {
      names =
          test.contains("single split") || test.contains("TaskManager")
              ? List.of("a")
              : List.of("a", "b", "c", "d");
      for (String name : names) {
        bakery.sql("CREATE TABLE " + name + " (id SERIAL, text TEXT)");
        bakery.changesOf(name);
      }
      latest = this;
    }

    @Override
    public Source<String, ?, ?> createSource(TestingSourceSettings settings) {
      bounded = settings.getBoundedness() == Boundedness.BOUNDED;
      return texts(bakery.reading(names.toArray(String[]::new)));
    }

    @Override
    public ExternalSystemSplitDataWriter<String> createSourceSplitDataWriter(
        TestingSourceSettings settings) {
      String table = names.get(written++);
      return new ExternalSystemSplitDataWriter<>() {
        @Override
        public void writeRecords(List<String> records) {
          bakery.sql(
              "INSERT INTO " + table + " (text) VALUES ('" + String.join("'), ('", records) + "')");
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public List<String> generateTestData(TestingSourceSettings settings, int split, long seed) {
      Random random = new Random(seed);
      return random
          .longs(100 + random.nextInt(400))
          .mapToObj(number -> split + " " + number)
          .toList();
    }

    @Override
    public TypeInformation<String> getProducedType() {
      return Types.STRING;
    }

    @Override
    public List<URL> getConnectorJarPaths() {
      return List.of();
    }

    @Override
    public void close() {
      bakery.close();
    }
  }
}
