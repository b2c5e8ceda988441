package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Optional;

/**
 * One make of server: its sessions, names, errors and DDL. It decides nothing about when a table is
 * written, claimed, reloaded or stopped. It holds no connection, and consumers share it.
 */
public interface Dialect {
  /** What an error means for the statement that met it. */
  enum Trouble {
    /** Another session holds a lock on the table or a row. */
    LOCKED,
    /** Trying again may help. */
    PASSING,
    /** A key or a unique value is taken. */
    DUPLICATE,
    /** It would fail again however often it was tried. */
    LASTING
  }

  /** Says why the server is not one that this dialect writes to, if it is not. */
  Optional<Problem> refusal(DatabaseMetaData server) throws SQLException;

  /** Sets a connection up for exact values and short waits for locks. */
  SessionSettings.Applied enter(Connection connection) throws SQLException;

  /** Returns a table's or a database's name as it goes into a statement. */
  String quote(String name);

  /** Returns what stores a row's value in a column that fits. */
  String literal(Row row, int column) throws SQLException;

  /** Runs a statement of any size, and returns how many rows it affected. */
  long update(Target target, CharSequence statement) throws SQLException;

  Trouble classify(SQLException e);

  /** Returns what happened, to follow a colon, without the row values that the server quotes. */
  String describe(SQLException e);

  /** Returns where the server shows who holds a lock, as the subject of a sentence. */
  String lockViews();

  /** Runs work whose failure must not end the transaction. */
  void recoverably(Target target, Target.Work work) throws SQLException;

  /** Runs an event's work, which may hold DDL, while no other session of a sink does the like. */
  void exclusively(Target target, Route route, Target.Work work) throws SQLException;

  /** Returns the name of a source's copy, unless the caller maps it. */
  TableName defaultName(Target target, TableName source) throws SQLException;

  /** Returns the bytes by which the server tells the route's table from others in its database. */
  byte[] identity(Target target, Route route) throws SQLException;

  /** Stops the route's subscription if the server can have no copy under its table's name. */
  void checkName(Target target, Route route) throws SQLException;

  boolean exists(Target target, TableName table) throws SQLException;

  /** Reads an existing table, and stops the route's subscription if no rows can be kept in it. */
  TargetTable read(Target target, Route route, TableName table) throws SQLException;

  /** Creates a table for rows of a source's definition. */
  void create(Target target, Route route, TableName table, TableSchema source) throws SQLException;

  /** Creates a table for the sink's own records, unless another session has just done so. */
  void createOwn(Target target, TableSchema definition, String comment) throws SQLException;
}
