package io.sharedcapture.testkit.internal.fault;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Loopback;
import io.sharedcapture.testkit.internal.fault.Rules.Action;
import io.sharedcapture.testkit.internal.fault.Rules.EventRule;
import io.sharedcapture.testkit.internal.fault.Rules.RequestRule;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.PostgresServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A loopback proxy in front of a MySQL or PostgreSQL server, which disturbs the requests and binlog
 * events that a test chooses and passes all else through.
 *
 * <pre>{@code
 * Fault late = proxy.cutClient(Request.commitAfter(Request.containing("INSERT INTO orders")));
 * // The code under test commits through proxy.url("shop"), and gets an error.
 * late.awaitFired();
 * late.release(); // only now does the server commit
 * }</pre>
 *
 * <p>Each rule fires once, on the first connection that matches; if several match one packet, the
 * oldest fires. The proxy offers neither TLS nor compression, so a client that requires TLS cannot
 * connect. Thread-safe.
 */
public final class FaultProxy implements AutoCloseable {
  private static final int CHECKSUM_BYTES = 4;

  private final ServerSocket listener;
  private final Thread acceptor = new Thread(this::accept, "fault-proxy");
  private final Rules rules = new Rules();
  private final Set<Link> open = ConcurrentHashMap.newKeySet();
  private final List<Link> running = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final List<Fault> blackouts = new ArrayList<>();
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicInteger dumps = new AtomicInteger();
  private volatile Destination target;

  /** A server: its port, a database's URL without TLS, and its protocol. */
  private record Destination(int port, UnaryOperator<String> url, Supplier<Conversation> protocol) {
    static Destination of(MySqlServer server) {
      return new Destination(
          server.port(),
          database -> server.url(database) + "&sslMode=DISABLED&allowPublicKeyRetrieval=true",
          MySqlConversation::new);
    }
  }

  private FaultProxy(ServerSocket listener, Destination target) {
    this.listener = listener;
    this.target = target;
  }

  /** Starts a proxy on a free port. */
  public static FaultProxy to(MySqlServer server) {
    return to(Destination.of(server));
  }

  /** Starts a proxy on a free port. */
  public static FaultProxy to(PostgresServer server) {
    return to(
        new Destination(
            server.port(),
            database -> server.url(database) + "&sslmode=disable&gssEncMode=disable",
            PostgresConversation::new));
  }

  private static FaultProxy to(Destination server) {
    try {
      var listener = new ServerSocket(0, 200, Loopback.port(0).getAddress());
      var proxy = new FaultProxy(listener, server);
      proxy.acceptor.setDaemon(true);
      proxy.acceptor.start();
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the proxy's port on 127.0.0.1. */
  public int port() {
    return listener.getLocalPort();
  }

  /** Returns a JDBC URL through the proxy with no default database. */
  public String url() {
    return url("");
  }

  /** Returns a JDBC URL through the proxy, for root. Append further properties with {@code &}. */
  public String url(String database) {
    Destination server = target;
    return server.url().apply(database).replace(":" + server.port() + "/", ":" + port() + "/");
  }

  /** Sends new connections to another server. Open ones stay where they are until cut. */
  public void pointAt(MySqlServer server) {
    target = Destination.of(server);
  }

  /**
   * Keeps a request from the server until the fault is released or dropped. The server's side stays
   * open meanwhile, even if the client gives up or dies.
   */
  public Fault hold(Request request) {
    return arm("hold ", request, Action.HOLD);
  }

  /** Like {@link #hold}, and closes the client's side at once. */
  public Fault cutClient(Request request) {
    return arm("cut the client at ", request, Action.CUT_CLIENT);
  }

  /** Forwards a request, and fires when the server answers: the answer is kept until released. */
  public Fault holdReply(Request request) {
    return arm("hold the reply to ", request, Action.HOLD_REPLY);
  }

  /** Forwards a request, and fires when the server answers: both sides are closed instead. */
  public Fault loseReply(Request request) {
    return arm("lose the reply to ", request, Action.LOSE_REPLY);
  }

  /**
   * Passes nothing in either direction, not even a close, on open and new connections alike. Fires
   * when it first withholds something.
   */
  public synchronized Fault silence() {
    Fault fault = silence(peer -> true);
    blackouts.add(fault);
    return fault;
  }

  /** Like {@link #silence()}, for those connections that are open and match now. New ones work. */
  public synchronized Fault silence(Predicate<Peer> which) {
    Fault fault = newFault("go silent");
    open.stream().filter(link -> which.test(link.peer())).forEach(link -> link.silence(fault));
    return fault;
  }

  /** Stops a binlog stream just before an event, until the fault is released or dropped. */
  public Fault holdBefore(BinlogEvent event) {
    return arm("hold before ", event, null);
  }

  /**
   * Edits an event and gives it the right CRC32 checksum, so that the damage reaches a decoder.
   *
   * @param edit changes, in place, the event's bytes from its header up to its checksum
   */
  public Fault rewrite(BinlogEvent event, Consumer<byte[]> edit) {
    return arm(
        "rewrite ",
        event,
        packet -> {
          byte[] bytes = new byte[packet.body().remaining() - CHECKSUM_BYTES];
          packet.body().get(bytes);
          edit.accept(bytes);
          var checksum = new CRC32();
          checksum.update(bytes);
          packet.body().put(bytes).putInt((int) checksum.getValue());
        });
  }

  /** Lists every fault that was armed here, oldest first, whether or not it has fired. */
  public synchronized List<Fault> faults() {
    return List.copyOf(faults);
  }

  /** Closes both sides of every open connection, and returns how many there were. */
  public int cutAll() {
    List<Link> chosen = List.copyOf(open);
    chosen.forEach(Link::close);
    return chosen.size();
  }

  /** Counts open connections, including those whose client has gone while a fault holds them. */
  public int openConnections() {
    return open.size();
  }

  /** Counts the connections accepted so far. */
  public int totalConnections() {
    return connections.get();
  }

  /** Counts the connections that have asked for the binlog so far. */
  public int totalDumps() {
    return dumps.get();
  }

  /** Closes every connection, drops whatever is held, and waits for the proxy's threads. */
  @Override
  public void close() {
    Link.closeQuietly(listener);
    awaitStop(() -> !acceptor.isAlive());
    List<Link> links;
    synchronized (this) {
      cutAll();
      faults.forEach(Fault::drop);
      links = List.copyOf(running);
    }
    awaitStop(() -> links.stream().allMatch(Link::hasStopped));
  }

  private static void awaitStop(BooleanSupplier stopped) {
    if (!Await.within(Duration.ofMinutes(1), stopped)) {
      throw new IllegalStateException("The proxy's threads did not stop");
    }
  }

  private Fault arm(String verb, Request request, Action action) {
    Fault fault = newFault(verb + request);
    rules.arm(new RequestRule(request, action, fault));
    return fault;
  }

  private Fault arm(String verb, BinlogEvent event, @Nullable Consumer<Packet> edit) {
    Fault fault = newFault(verb + event);
    rules.arm(new EventRule(event, edit, fault));
    return fault;
  }

  private synchronized Fault newFault(String description) {
    var fault = new Fault(description);
    faults.add(fault);
    return fault;
  }

  private void accept() {
    try {
      while (true) {
        admit(listener.accept());
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private synchronized void admit(Socket client) {
    var link =
        new Link(client, target.protocol().get(), rules, dumps::incrementAndGet, open::remove);
    connections.incrementAndGet();
    open.add(link);
    running.removeIf(Link::hasStopped);
    running.add(link);
    blackouts.removeIf(Fault::isEnded);
    blackouts.forEach(link::silence);
    link.start(Loopback.port(target.port()));
  }
}
