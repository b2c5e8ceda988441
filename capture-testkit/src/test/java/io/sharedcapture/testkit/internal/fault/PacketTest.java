package io.sharedcapture.testkit.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacketTest {
  @ParameterizedTest
  @CsvSource({"0, 1", "16777214, 1", "16777215, 2", "16777216, 2"})
  void aPayloadEndsWithAFrameThatIsNotFull(int length, int frames) throws IOException {
    byte[] payload = new byte[length];
    new Random(length).nextBytes(payload);
    var wire = new ByteArrayOutputStream();

    new Packet(255, payload).write(wire);
    var in = new DataInputStream(new ByteArrayInputStream(wire.toByteArray()));
    Packet read = Packet.read(in);

    assertThat(wire.size()).isEqualTo(length + 4 * frames);
    assertThat(in.available()).isZero();
    assertThat(read.sequence()).isEqualTo(255);
    assertThat(Arrays.mismatch(read.payload(), payload)).isEqualTo(-1);
  }
}
