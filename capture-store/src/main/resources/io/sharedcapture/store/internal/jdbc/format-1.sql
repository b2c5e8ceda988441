-- The store's tables, format 1. docs/store-format.md describes the binary columns.
-- `capture` is a hash of the capture's name. Frame number 0 means "none".

CREATE TABLE IF NOT EXISTS capture_format (
  version INT NOT NULL PRIMARY KEY
) ENGINE = InnoDB;

-- One row a capture. Whatever changes its log or its subscriptions locks this row first.
CREATE TABLE IF NOT EXISTS capture_root (
  capture          BIGINT      NOT NULL PRIMARY KEY,
  name             VARCHAR(64) NOT NULL,
  token            BIGINT      NOT NULL, -- random, and part of every digest
  epoch            BIGINT      NOT NULL, -- counts owners
  epoch_token      BIGINT      NOT NULL,
  source_uuid      VARCHAR(36) NOT NULL,
  resume_point     MEDIUMBLOB,
  head_frame       BIGINT      NOT NULL,
  head_position    BIGINT      NOT NULL,
  log_bytes        BIGINT      NOT NULL,
  budget_bytes     BIGINT      NOT NULL,
  registry_version BIGINT      NOT NULL,
  reader_problem   BLOB
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_0900_bin;

-- A chain of frames, kept from after its floor up to its head. Stream 0 is the ACK chain.
CREATE TABLE IF NOT EXISTS capture_stream (
  capture      BIGINT     NOT NULL,
  id           BIGINT     NOT NULL,
  head_frame   BIGINT     NOT NULL,
  head_digest  BINARY(32) NOT NULL,
  head_schema  BIGINT     NOT NULL,
  changes      BIGINT     NOT NULL,
  floor_frame  BIGINT     NOT NULL,
  floor_digest BINARY(32) NOT NULL,
  floor_schema BIGINT     NOT NULL,
  bytes        BIGINT     NOT NULL,
  PRIMARY KEY (capture, id),
  KEY by_head (capture, head_frame)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS capture_frame (
  capture         BIGINT     NOT NULL,
  number          BIGINT     NOT NULL,
  stream          BIGINT     NOT NULL,
  kind            ENUM ('GROUP', 'SCHEMA', 'BARRIER', 'GAP', 'SNAPSHOT', 'ACK') NOT NULL,
  previous        BIGINT     NOT NULL,
  previous_digest BINARY(32) NOT NULL,
  schema_frame    BIGINT     NOT NULL,
  subscription    BIGINT     NOT NULL, -- of a BARRIER or SNAPSHOT, else 0
  first_position  BIGINT     NOT NULL,
  last_position   BIGINT     NOT NULL,
  changes         BIGINT     NOT NULL, -- live changes in the stream, up to and with this frame
  stored_at       BIGINT     NOT NULL, -- milliseconds since 1970, by the store's clock
  payload_size    INT        NOT NULL,
  piece           BIGINT     NOT NULL,
  piece_size      INT        NOT NULL,
  piece_digest    BINARY(32),
  digest          BINARY(32) NOT NULL,
  payload         LONGBLOB   NOT NULL,
  PRIMARY KEY (capture, number),
  KEY by_stream (capture, stream, number, previous, kind, subscription)
) ENGINE = InnoDB;

-- Rows that lie outside their frame: staged parts of a transaction, and chunks of a load.
CREATE TABLE IF NOT EXISTS capture_piece (
  capture      BIGINT   NOT NULL,
  id           BIGINT   NOT NULL,
  subscription BIGINT   NOT NULL, -- of a chunk, else 0
  frame        BIGINT   NOT NULL, -- of a chunk, else 0
  size         INT      NOT NULL,
  payload      LONGBLOB NOT NULL,
  PRIMARY KEY (capture, id),
  KEY by_load (capture, subscription, frame, size)
) ENGINE = InnoDB;

-- Pieces that no frame refers to yet. Publishing deletes this row and leaves the piece alone.
CREATE TABLE IF NOT EXISTS capture_staged (
  capture BIGINT NOT NULL,
  piece   BIGINT NOT NULL,
  PRIMARY KEY (capture, piece)
) ENGINE = InnoDB;

-- XA transactions that were prepared before the resume point and are undecided there.
CREATE TABLE IF NOT EXISTS capture_prepared (
  capture BIGINT         NOT NULL,
  xid     VARBINARY(600) NOT NULL,
  body    LONGBLOB       NOT NULL,
  digest  BINARY(32)     NOT NULL,
  PRIMARY KEY (capture, xid)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS capture_subscription (
  capture          BIGINT       NOT NULL,
  id               BIGINT       NOT NULL,
  name             VARCHAR(191) NOT NULL,
  source_database  VARCHAR(64)  NOT NULL,
  source_table     VARCHAR(64)  NOT NULL,
  chosen_columns   MEDIUMBLOB   NOT NULL,
  existing_rows    BOOL         NOT NULL,
  accepts_cascades BOOL         NOT NULL,
  phase            VARCHAR(16)  NOT NULL,
  operation        VARCHAR(16)  NOT NULL, -- what waits for its marker, or NONE
  operation_id     BIGINT       NOT NULL,
  generation       INT          NOT NULL,
  stream           BIGINT       NOT NULL,
  start_frame      BIGINT       NOT NULL,
  start_position   BIGINT       NOT NULL,
  loaded_frame     BIGINT       NOT NULL,
  stop_frame       BIGINT       NOT NULL,
  stop_position    BIGINT       NOT NULL,
  load_token       MEDIUMBLOB   NOT NULL,
  load_rows        BIGINT       NOT NULL,
  load_estimate    BIGINT       NOT NULL,
  load_began_at    BIGINT       NOT NULL,
  problem          BLOB,
  digest           BINARY(32)   NOT NULL,
  version          BIGINT       NOT NULL, -- the registry version of its last change
  PRIMARY KEY (capture, id),
  KEY by_name (capture, name, generation),
  KEY by_stream (capture, stream),
  KEY by_version (capture, version)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_0900_bin;

-- The consumer's side of a subscription. It is written without the root's lock.
CREATE TABLE IF NOT EXISTS capture_cursor (
  capture        BIGINT       NOT NULL,
  subscription   BIGINT       NOT NULL,
  released       VARCHAR(160) NOT NULL,
  released_frame BIGINT       NOT NULL, -- frames up to here may go
  rewind         VARCHAR(160),
  rewind_frame   BIGINT,
  resume_id      BIGINT       NOT NULL DEFAULT 0, -- a resume that the consumer has yet to see
  runner_lock    VARCHAR(64), -- the server-side lock of the process that consumes it
  runner         BIGINT       NOT NULL DEFAULT 0,
  problem        BLOB,
  PRIMARY KEY (capture, subscription)
) ENGINE = InnoDB CHARSET = ascii COLLATE = ascii_bin;

CREATE TABLE IF NOT EXISTS capture_skip (
  capture      BIGINT       NOT NULL,
  subscription BIGINT       NOT NULL,
  position     BIGINT       NOT NULL,
  name         VARCHAR(191) NOT NULL,
  note         TEXT         NOT NULL,
  skipped_at   BIGINT       NOT NULL,
  PRIMARY KEY (capture, subscription, position)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_0900_bin;
