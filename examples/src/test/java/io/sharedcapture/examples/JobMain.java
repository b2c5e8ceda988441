package io.sharedcapture.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.SharedCapture;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.AbstractMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs one of the {@link EverydayJobs} for a test to kill, and prints what it does. */
final class JobMain {
  private JobMain() {}

  /**
   * Takes the job and the source's URL. It answers each line of input with its count of threads.
   */
  public static void main(String[] arguments) throws Exception {
    try (SharedCapture capture =
            SharedCapture.builder().source(arguments[1]).timeout(Duration.ofMinutes(5)).start();
        AutoCloseable ignored = start(arguments[0], capture)) {
      System.out.println("ready");
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      while (in.readLine() != null) {
        System.out.println("threads " + ManagementFactory.getThreadMXBean().getThreadCount());
      }
    }
  }

  private static AutoCloseable start(String job, SharedCapture capture) {
    return switch (job) {
      case "tenants" ->
          EverydayJobs.tenants(
              capture,
              (tenant, change) -> System.out.println("got " + tenant + " " + change.key()));
      case "cache" -> EverydayJobs.cache(capture, new PrintingCache());
      default -> EverydayJobs.outbox(capture, JobMain::send);
    };
  }

  private static void send(String topic, String id, String payload) {
    if (payload.equals("bad")) {
      System.out.println("rejected " + id);
      throw new IllegalArgumentException("not JSON");
    }
    System.out.println("sent " + topic + " " + payload);
  }

  private static final class PrintingCache extends AbstractMap<List<Object>, Object> {
    @Override
    public Object remove(Object key) {
      System.out.println("evicted " + key);
      return key;
    }

    @Override
    public Set<Map.Entry<List<Object>, Object>> entrySet() {
      return new HashSet<>();
    }
  }
}
