package io.sharedcapture.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class DemoIT {
  @Test
  void theDemoTellsItsWholeStoryInAScreenfulAndEndsInAgreement() {
    try (ChildJvm demo = ChildJvm.start(Demo.class)) {
      demo.awaitLine("", Duration.ofMinutes(1));
      String last = "";
      while (!last.contains("agree.")) {
        last = demo.awaitLine("", Duration.ofMinutes(3));
      }

      assertThat(demo.awaitExit()).as(demo.output()).isZero();
      assertThat(demo.output())
          .containsPattern("Loaded [45]\\d,\\d{3} more rows in .* while [1-9][\\d,]* changes")
          .containsPattern("was number (\\d+) before, and is number \\1 now")
          .containsPattern("it fell [1-9][\\d,]* changes behind while the other applied [1-9]")
          .contains("6 tables stream on", "Restarted them", "Source and target agree.");
      assertThat(demo.output().lines().filter(line -> line.contains(": equal"))).hasSize(7);
      assertThat(demo.output().lines()).hasSizeLessThanOrEqualTo(24);
    }
  }

  @Test
  void oneAlteredValueInTheTargetEndsTheStoryInDisagreement(ServerPair servers) {
    ByteArrayOutputStream told = new ByteArrayOutputStream();
    try (Story story = new Story(servers, new Narrator(new PrintStream(told, true, UTF_8)))) {
      story.play();
      servers.state().execute("UPDATE " + story.copyOf("invoices") + " SET note = 'x' LIMIT 1");

      assertThat(story.copiesAgree()).isFalse();
      assertThat(told.toString(UTF_8)).containsPattern("invoices .*: different").contains("DO NOT");
    }
  }
}
