package io.sharedcapture.testkit.internal.fault;

/**
 * What a {@link FaultProxy} knows of one connection.
 *
 * @param connectionId the server's {@code CONNECTION_ID()}, or 0 before its greeting
 * @param binlogDump whether the client has asked for the binlog
 * @param lastStatement the text of its latest statement, or an empty string
 */
public record Peer(long connectionId, boolean binlogDump, String lastStatement) {}
