package io.sharedcapture.core.internal.parking;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Census;
import io.sharedcapture.store.internal.state.Forks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PassTest {

  @Test
  void aPassKeepsItsTurnUntilItHasGotPastItsFirstStep() {
    Census nothing =
        new Census(null, List.of(), Map.of(), Map.of(), new Forks(List.of()), Map.of());
    Shares.Party party = new Shares.Party(new ParkedPlace(at(100), 0, null), Set.of(1L));
    Pass pass =
        new Pass(
            null, null, orders -> {}, new Shares(nothing, List.of(), 1 << 20), party, Set.of(), 0);
    Duration turn = Duration.ofMinutes(10);
    long later = System.nanoTime() + turn.multipliedBy(2).toNanos();

    pass.sending(at(100), 0);
    assertThat(pass.hasHadTurn(turn, later)).isFalse();

    pass.sending(at(200), 0);
    assertThat(pass.hasHadTurn(turn, System.nanoTime())).isFalse();
    assertThat(pass.hasHadTurn(turn, later)).isTrue();
  }

  private static ResumePoint at(long offset) {
    return new ResumePoint("server", new BinlogPlace("binlog.000001", offset), 0, 0, "", true);
  }
}
