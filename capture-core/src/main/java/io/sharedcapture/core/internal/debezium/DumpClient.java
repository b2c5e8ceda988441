package io.sharedcapture.core.internal.debezium;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import io.sharedcapture.core.internal.binlog.DumpException;
import io.sharedcapture.core.internal.binlog.DumpStart;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The binlog client, with a read timeout, and held to the server that was checked. */
final class DumpClient extends BinaryLogClient {
  /** The client logs each connection through java.util.logging, under its class's name. */
  private static final Logger CLIENT_LOG = Logger.getLogger(DumpClient.class.getName());

  private static final int END_OF_ROWS = 0xFE;

  private final Dump dump;
  private final Socket socket = new Socket();

  DumpClient(Dump dump) {
    super(
        dump.url().host(),
        dump.url().port(),
        dump.url().setting("user"),
        dump.url().setting("password"));
    this.dump = dump;
    if (CLIENT_LOG.getLevel() == null) {
      CLIENT_LOG.setLevel(Level.WARNING);
    }
  }

  /** Connects and reads until that ends, for which there is always a failure to report. */
  void stream(Consumer<Throwable> failed) {
    int timeout = ConnectorSettings.readTimeoutMillis(dump.url());
    setConnectTimeout(timeout);
    setSocketFactory(
        () -> {
          socket.setSoTimeout(timeout);
          return socket;
        });
    if (dump.start() instanceof DumpStart.AtPlace at) {
      setBinlogFilename(at.place().file());
      setBinlogPosition(at.place().offset());
    } else if (dump.start() instanceof DumpStart.AfterGtids after) {
      setGtidSet(after.gtids());
    }
    registerLifecycleListener(
        new AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient client, Exception e) {
            failed.accept(translated(e));
          }
        });
    try {
      connect();
      failed.accept(new EOFException("The source closed the binlog connection"));
    } catch (IOException e) {
      failed.accept(translated(e));
    } finally {
      cut();
    }
  }

  void cut() {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // That is the state that was wanted.
    }
  }

  @Override
  protected void setupConnection() throws IOException {
    super.setupConnection();
    // The client says this only while checksums are on, and older or later files may have them.
    channel.write(
        new QueryCommand(
            "SET @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32'"));
    checkError(channel.read());
    // A reader that looks ahead over a long backlog reads nothing meanwhile, and must not be cut
    // off.
    channel.write(new QueryCommand("SET SESSION net_write_timeout = 3600"));
    checkError(channel.read());
    channel.write(new QueryCommand("SELECT @@server_uuid"));
    boolean same = false;
    for (int ends = 0; ends < 2; ) { // One ends the columns, and one the rows.
      byte[] packet = channel.read();
      checkError(packet);
      ends += (packet[0] & 0xFF) == END_OF_ROWS ? 1 : 0;
      same |= new String(packet, US_ASCII).endsWith(dump.serverUuid());
    }
    if (!same) {
      throw new IOException(
          "The binlog connection reached another server than the one that was checked");
    }
  }

  private static Exception translated(Exception e) {
    return e instanceof ServerException said
        ? new DumpException(said.getErrorCode(), String.valueOf(said.getMessage()))
        : e;
  }
}
