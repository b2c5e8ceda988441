package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class TailFormatIT {
  @Test
  void debeziumsFormStopsAtAValueThatItCannotHoldUnlessThatIsAllowed(ServerPair servers) {
    Workshop work = new Workshop(servers);
    work.source(
        "CREATE TABLE t (id INT PRIMARY KEY, day DATE)", "INSERT INTO t VALUES (1, '1970-01-03')");
    try (CaptureStore store = CaptureStore.open(servers.state().url(work.store), "default");
        SharedCapture capture =
            SharedCapture.builder().source(servers.source().url()).store(store).start()) {
      capture.subscribe("t", work.shop + ".t");
      Await.until(
          "it is loaded",
          () -> store.subscription("t").orElseThrow().state() == Subscription.State.STREAMING);
      work.source(
          "SET sql_mode = ''",
          "UPDATE t SET id = 2",
          "UPDATE t SET day = 0",
          "ALTER TABLE t ADD v INT, ALGORITHM = INSTANT",
          "TRUNCATE t");
      capture.awaitCaughtUp(Await.PATIENCE);
    }

    for (String options : List.of("", " --consume")) {
      work.run("tail t --no-follow --format debezium" + options)
          .exits(3)
          .prints("column day")
          .prints("--allow-inexact");
    }
    Invocation tail =
        work.run("tail t --no-follow --format Debezium --topic-prefix shop --allow-inexact")
            .exits(0);

    List<String> lines = tail.out().lines().toList();
    assertThat(lines)
        .extracting(line -> line.replaceAll(".*\"op\":\"(.)\".*", "$1"))
        .containsExactly("r", "d", "c", "u", "t");
    assertThat(lines.get(0))
        .startsWith("{\"before\":null,\"after\":{\"id\":1,\"day\":2}")
        .contains("\"name\":\"shop\"", "\"key\":{\"id\":1}");
    assertThat(lines.get(3))
        .contains(
            "\"after\":{\"id\":2,\"day\":null}",
            "\"exact\":{\"before\":{},\"after\":{\"day\":\"0000-00-00\"}}",
            "\"cursor\":\"");
    assertThat(tail.err().lines()).singleElement().asString().contains("no line for", "ALTERED");
  }
}
