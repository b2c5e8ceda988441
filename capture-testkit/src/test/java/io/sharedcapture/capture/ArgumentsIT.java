package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class ArgumentsIT {
  @Test
  void aNullIsRefusedAtOnceByItsName(ServerPair servers) {
    try (Rig rig = new Rig(servers)) {
      String url = rig.state.url(rig.storeDb);
      CapturedLogSource source = CapturedLogSource.of(rig.store);
      List<Map.Entry<String, ThrowingCallable>> calls =
          List.of(
              call("JDBC URL", () -> SharedCapture.builder().source(null)),
              call("JDBC URL", () -> CaptureStore.open((String) null, "shop")),
              call("data source", () -> CaptureStore.open((DataSource) null, "shop")),
              call("password", () -> SharedCapture.builder().source(url, "root", null)),
              call("user", () -> CaptureStore.openExisting(url, null, "", "shop")),
              call("capture's name", () -> CaptureStore.open(url, null)),
              call("subscription's name", () -> SubscriptionRequest.of(null, "a.b")),
              call("table's name", () -> SubscriptionRequest.of("a", (String) null)),
              call("cursor's text", () -> new Cursor(null)),
              call("listener", () -> SharedCapture.builder().listener(null)),
              call("listener", () -> source.withListener(null)),
              call("checkpoint", () -> source.withCheckpoint(null)),
              call("sink", () -> source.consume((Sink) null)),
              call("data source", () -> JdbcSink.of(null, (connection, batch) -> {})));

      for (Map.Entry<String, ThrowingCallable> call : calls) {
        Problem problem = refusal(call.getValue());
        assertThat(problem.reason()).isEqualTo(Reason.INVALID_ARGUMENT);
        assertThat(problem.detail()).endsWith(call.getKey() + " is null.");
      }
    }
  }

  @Test
  void anEmptyChoiceOfColumnsIsRefusedRatherThanTakenForAll() {
    SubscriptionRequest request = SubscriptionRequest.of("users", "shop.users");

    assertThat(refusal(request::withColumns).reason()).isEqualTo(Reason.INVALID_ARGUMENT);
    assertThat(refusal(() -> request.withColumns(" ")).reason()).isEqualTo(Reason.INVALID_ARGUMENT);
  }

  private static Map.Entry<String, ThrowingCallable> call(String argument, ThrowingCallable call) {
    return Map.entry(argument, call);
  }
}
