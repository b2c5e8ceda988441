package io.sharedcapture.flink;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.junit5.MiniClusterExtension;

/** One MiniCluster for a class's tests, on which every environment then runs its jobs. */
final class Cluster {
  private Cluster() {}

  static MiniClusterExtension extension() {
    return extension(new Configuration());
  }

  static MiniClusterExtension extension(Configuration configuration) {
    return new MiniClusterExtension(
        new MiniClusterResourceConfiguration.Builder()
            .setConfiguration(configuration)
            .setNumberSlotsPerTaskManager(8)
            .build());
  }
}
