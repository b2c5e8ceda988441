package io.sharedcapture.testkit.internal.fault;

import io.sharedcapture.testkit.internal.fault.Rules.EventRule;
import io.sharedcapture.testkit.internal.fault.Rules.RequestRule;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One proxied connection, with a thread for each direction. A fault holds traffic by blocking that
 * thread, which then cannot notice or pass on a close either.
 */
final class Link {
  private static final int CONNECT_MILLIS = 10_000;

  private final Socket client;
  private final Socket server = new Socket();
  private final Rules rules;
  private final Runnable onDump;
  private final Consumer<Link> onClose;
  private final Conversation conversation;
  private final List<Fault> silences = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile @Nullable RequestRule awaitingReply;

  Link(
      Socket client,
      Conversation conversation,
      Rules rules,
      Runnable onDump,
      Consumer<Link> onClose) {
    this.conversation = conversation;
    this.client = client;
    this.rules = rules;
    this.onDump = onDump;
    this.onClose = onClose;
  }

  void start(InetSocketAddress target) {
    spawn(
        "fault-proxy-replies",
        () -> {
          try {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            server.connect(target, CONNECT_MILLIS);
            spawn("fault-proxy-requests", this::pumpRequests);
            pumpReplies();
          } catch (IOException serverGone) {
            awaitSilences();
          } finally {
            close();
          }
        });
  }

  Peer peer() {
    return conversation.peer();
  }

  /** Holds all traffic from now until the fault ends. */
  void silence(Fault fault) {
    silences.add(fault);
    fault.onDrop(this::close);
  }

  void close() {
    onClose.accept(this);
    closeQuietly(client);
    closeQuietly(server);
  }

  boolean hasStopped() {
    return threads.stream().noneMatch(Thread::isAlive);
  }

  private void pumpRequests() {
    try {
      DataInputStream in = input(client);
      OutputStream out = new BufferedOutputStream(server.getOutputStream());
      while (true) {
        Packet packet = conversation.readRequest(in);
        if (!awaitSilences() || !admitRequest(packet)) {
          close();
          return;
        }
        conversation.write(packet, out);
      }
    } catch (IOException clientGone) {
      passOnClose();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The server may still have a late request to finish, so it gets to close its own side. */
  private void passOnClose() {
    try {
      if (awaitSilences() && !conversation.isDump()) {
        server.shutdownOutput();
      } else {
        close();
      }
    } catch (IOException serverGone) {
      close();
    }
  }

  private boolean admitRequest(Packet packet) {
    boolean wasDump = conversation.isDump();
    SentStatement statement = conversation.fromClient(packet);
    if (!wasDump && conversation.isDump()) {
      onDump.run();
    }
    RequestRule rule = statement == null ? null : rules.claim(statement, conversation);
    if (rule == null) {
      return true;
    }
    awaitingReply = rule;
    return switch (rule.action()) {
      case HOLD -> hold(rule.fault());
      case CUT_CLIENT -> {
        closeQuietly(client);
        yield hold(rule.fault());
      }
      case HOLD_REPLY, LOSE_REPLY -> true;
    };
  }

  private void pumpReplies() throws IOException {
    DataInputStream in = input(server);
    OutputStream out = new BufferedOutputStream(client.getOutputStream());
    while (true) {
      Packet packet = conversation.readReply(in);
      conversation.fromServer(packet);
      if (!awaitSilences() || !(conversation.isDump() ? admitEvent(packet) : admitReply(packet))) {
        return;
      }
      try {
        conversation.write(packet, out);
      } catch (IOException clientGone) {
        // Keep reading, so that the server can finish. The other thread passes the close on.
        out = OutputStream.nullOutputStream();
      }
    }
  }

  private boolean admitReply(Packet packet) {
    RequestRule rule = awaitingReply;
    if (rule == null || !conversation.isAnswer(packet)) {
      return true;
    }
    awaitingReply = null;
    rule.fault().serverReplied(!conversation.isError(packet));
    return switch (rule.action()) {
      case HOLD_REPLY -> hold(rule.fault());
      case LOSE_REPLY -> {
        rule.fault().fire(peer());
        yield false;
      }
      case HOLD, CUT_CLIENT -> true;
    };
  }

  private boolean admitEvent(Packet packet) {
    EventRule rule = packet.kind() == Packet.OK ? rules.claim(packet, conversation) : null;
    if (rule == null) {
      return true;
    }
    Consumer<Packet> edit = rule.edit();
    if (edit == null) {
      return hold(rule.fault());
    }
    edit.accept(packet);
    rule.fault().fire(peer());
    return true;
  }

  /** Returns whether the connection goes on. */
  private boolean awaitSilences() {
    boolean goOn = true;
    while (goOn && !silences.isEmpty()) {
      List<Fault> current = List.copyOf(silences);
      for (Fault silence : current) {
        goOn = goOn && (silence.isEnded() ? silence.awaitVerdict() : hold(silence));
      }
      silences.removeAll(current);
    }
    return goOn;
  }

  private boolean hold(Fault fault) {
    fault.fire(peer());
    return fault.awaitVerdict();
  }

  private void spawn(String name, Runnable task) {
    var thread = new Thread(task, name);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }

  private static DataInputStream input(Socket socket) throws IOException {
    return new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16));
  }

  static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      // The descriptor is freed all the same, and nobody waits for its data.
    }
  }
}
