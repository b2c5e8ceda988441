package io.sharedcapture.testkit.internal.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows the MySQL protocol on one connection. */
final class MySqlConversation implements Conversation {
  private static final int NO_COMMAND = -1;
  private static final int COM_QUERY = 0x03;
  private static final int COM_BINLOG_DUMP = 0x12;
  private static final int COM_STMT_PREPARE = 0x16;
  private static final int COM_STMT_EXECUTE = 0x17;
  private static final int COM_STMT_CLOSE = 0x19;
  private static final int COM_BINLOG_DUMP_GTID = 0x1E;
  private static final int COM_RESET_CONNECTION = 0x1F;
  private static final int CLIENT_COMPRESS = 0x20;
  private static final int CLIENT_SSL = 0x800;
  private static final int CLIENT_QUERY_ATTRIBUTES = 1 << 27;
  private static final int STATUS_IN_TRANSACTION = 1;
  private static final int STATUS_MORE_RESULTS = 8;
  private static final int PROTOCOL_10 = 10;

  private final Map<Integer, String> prepared = new HashMap<>();
  private final List<SentStatement> transaction = new ArrayList<>();
  private boolean greeted;
  private long id;
  private int offered;
  private @Nullable Integer capabilities;
  private int command = NO_COMMAND;
  private @Nullable String preparing;
  private @Nullable Packet lastReply;
  private String lastStatement = "";

  @Override
  public Packet readRequest(DataInputStream in) throws IOException {
    return Packet.read(in);
  }

  @Override
  public Packet readReply(DataInputStream in) throws IOException {
    return Packet.read(in);
  }

  @Override
  public void write(Packet packet, OutputStream out) throws IOException {
    packet.write(out);
  }

  @Override
  public boolean isAnswer(Packet packet) {
    return packet.kind() != Packet.OK || (packet.status() & STATUS_MORE_RESULTS) == 0;
  }

  @Override
  public boolean isError(Packet packet) {
    return packet.kind() == Packet.ERROR;
  }

  @Override
  public synchronized @Nullable SentStatement fromClient(Packet packet) {
    if (capabilities == null) {
      capabilities = offered & packet.body().getInt(0);
      return null;
    }
    if (packet.sequence() != 0 || isDump()) {
      return null;
    }
    if (transactionEnded()) {
      transaction.clear();
    }
    lastReply = null;
    command = packet.kind();
    String text = statementText(packet, (capabilities & CLIENT_QUERY_ATTRIBUTES) != 0);
    if (text == null) {
      return null;
    }
    var statement = new SentStatement(text, packet);
    if (statement.begins()) {
      transaction.clear();
    }
    transaction.add(statement);
    lastStatement = text;
    return statement;
  }

  /** The greeting is edited in place. */
  @Override
  public synchronized void fromServer(Packet packet) {
    if (!greeted && packet.kind() == PROTOCOL_10) {
      greet(packet.body());
    }
    greeted = true;
    if (preparing != null && packet.kind() == Packet.OK) {
      prepared.put(packet.body().getInt(), preparing);
    }
    preparing = null;
    lastReply = packet;
  }

  @Override
  public synchronized boolean isDump() {
    return command == COM_BINLOG_DUMP || command == COM_BINLOG_DUMP_GTID;
  }

  @Override
  public synchronized List<SentStatement> transaction() {
    return List.copyOf(transaction);
  }

  @Override
  public synchronized Peer peer() {
    return new Peer(id, isDump(), lastStatement);
  }

  /** Hides TLS and compression from the client, as either would hide the packets from us. */
  private void greet(ByteBuffer greeting) {
    int afterVersion = greeting.position();
    while (greeting.get(afterVersion) != 0) {
      afterVersion++;
    }
    id = Integer.toUnsignedLong(greeting.getInt(afterVersion + 1));
    int lowFlags = afterVersion + 14; // after the id, eight bytes of salt and a filler
    int highFlags = lowFlags + 5; // after the character set and the status
    offered = (greeting.getShort(lowFlags) & 0xFFFF) | (greeting.getShort(highFlags) << 16);
    greeting.putShort(lowFlags, (short) (offered & ~(CLIENT_SSL | CLIENT_COMPRESS)));
  }

  /** A client speaks only after a whole reply, so the last packet seen is the one with a status. */
  private boolean transactionEnded() {
    return (command == COM_QUERY || command == COM_STMT_EXECUTE || command == COM_RESET_CONNECTION)
        && lastReply != null
        && (lastReply.kind() == Packet.OK || lastReply.kind() == Packet.EOF)
        && (lastReply.status() & STATUS_IN_TRANSACTION) == 0;
  }

  private @Nullable String statementText(Packet packet, boolean hasAttributes) {
    switch (packet.kind()) {
      case COM_QUERY -> {
        ByteBuffer body = packet.body();
        if (hasAttributes) {
          QueryAttributes.skip(body);
        }
        return UTF_8.decode(body).toString();
      }
      case COM_STMT_EXECUTE -> {
        return prepared.get(packet.body().getInt());
      }
      case COM_STMT_PREPARE -> preparing = UTF_8.decode(packet.body()).toString();
      case COM_STMT_CLOSE -> prepared.remove(packet.body().getInt());
      default -> {}
    }
    return null;
  }
}
