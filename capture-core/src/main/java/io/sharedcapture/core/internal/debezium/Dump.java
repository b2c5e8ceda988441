package io.sharedcapture.core.internal.debezium;

import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.values.internal.sql.JdbcUrl;

/**
 * The binlog dump to ask for.
 *
 * @param serverUuid the server that was checked; the connection must reach the same one
 * @param captureToken tells this capture's dumps from others that have the same server id
 */
public record Dump(JdbcUrl url, String serverUuid, DumpStart start, long captureToken) {}
