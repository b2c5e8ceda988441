package io.sharedcapture.testkit.internal.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows PostgreSQL's protocol on a connection without TLS. A packet's payload is the message's
 * type and its body.
 */
final class PostgresConversation implements Conversation {
  /** Stands for the type of the client's first message, which has none. */
  private static final int STARTUP = 0;

  private static final int QUERY = 'Q';
  private static final int PARSE = 'P';
  private static final int BIND = 'B';
  private static final int BACKEND_KEY = 'K';
  private static final int COMPLETE = 'C';
  private static final int ERROR = 'E';
  private static final int READY = 'Z';
  private static final byte IDLE = 'I';

  private final Map<String, String> prepared = new HashMap<>();
  private final List<SentStatement> transaction = new ArrayList<>();
  private boolean started;
  private long id;
  private String lastStatement = "";

  @Override
  public Packet readRequest(DataInputStream in) throws IOException {
    int type = started ? in.readUnsignedByte() : STARTUP;
    started = true;
    return read(type, in);
  }

  @Override
  public Packet readReply(DataInputStream in) throws IOException {
    return read(in.readUnsignedByte(), in);
  }

  @Override
  public void write(Packet packet, OutputStream out) throws IOException {
    int size = packet.payload().length - 1;
    if (packet.kind() != STARTUP) {
      out.write(packet.kind());
    }
    new DataOutputStream(out).writeInt(size + Integer.BYTES);
    out.write(packet.payload(), 1, size);
    out.flush();
  }

  @Override
  public synchronized @Nullable SentStatement fromClient(Packet packet) {
    ByteBuffer body = packet.body();
    String text = null;
    if (packet.kind() == PARSE) {
      prepared.put(text(body), text(body));
    } else if (packet.kind() == BIND) {
      text(body); // the portal
      text = prepared.get(text(body));
    } else if (packet.kind() == QUERY) {
      text = text(body);
    }
    if (text == null) {
      return null;
    }
    var statement = new SentStatement(text, packet);
    transaction.add(statement);
    lastStatement = text;
    return statement;
  }

  @Override
  public synchronized void fromServer(Packet packet) {
    if (packet.kind() == BACKEND_KEY) {
      id = packet.body().order(ByteOrder.BIG_ENDIAN).getInt();
    } else if (packet.kind() == READY && packet.body().get() == IDLE) {
      transaction.clear();
    }
  }

  @Override
  public boolean isAnswer(Packet packet) {
    return packet.kind() == COMPLETE || isError(packet);
  }

  @Override
  public boolean isError(Packet packet) {
    return packet.kind() == ERROR;
  }

  @Override
  public boolean isDump() {
    return false;
  }

  @Override
  public synchronized List<SentStatement> transaction() {
    return List.copyOf(transaction);
  }

  @Override
  public synchronized Peer peer() {
    return new Peer(id, false, lastStatement);
  }

  private static Packet read(int type, DataInputStream in) throws IOException {
    byte[] payload = new byte[1 + in.readInt() - Integer.BYTES];
    payload[0] = (byte) type;
    in.readFully(payload, 1, payload.length - 1);
    return new Packet(0, payload);
  }

  /** Reads a text that a zero byte ends. */
  private static String text(ByteBuffer body) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (byte next = body.get(); next != 0; next = body.get()) {
      text.write(next);
    }
    return text.toString(UTF_8);
  }
}
