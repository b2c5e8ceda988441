package io.sharedcapture.testkit.internal.fault;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a database's protocol on one connection. It must see each packet before the other side.
 */
interface Conversation {
  Packet readRequest(DataInputStream in) throws IOException;

  Packet readReply(DataInputStream in) throws IOException;

  void write(Packet packet, OutputStream out) throws IOException;

  /** Notes a client's packet, and returns the statement that it runs, if any. */
  @Nullable SentStatement fromClient(Packet packet);

  void fromServer(Packet packet);

  /** Returns whether a server's packet shows that it has run the last request, or has failed to. */
  boolean isAnswer(Packet packet);

  boolean isError(Packet packet);

  boolean isDump();

  /** The statements of the open transaction, up to and including the latest request. */
  List<SentStatement> transaction();

  Peer peer();
}
