-- What format 2 adds. Processes that know only format 1 go on beside it, so it only creates tables.

-- The scripts after the first that have run.
CREATE TABLE IF NOT EXISTS capture_migration (
  version INT NOT NULL PRIMARY KEY
) ENGINE = InnoDB;

-- Rules by which the owner makes subscriptions.
CREATE TABLE IF NOT EXISTS capture_pattern (
  capture       BIGINT       NOT NULL,
  id            BIGINT       NOT NULL,
  name          VARCHAR(191) NOT NULL,
  request       MEDIUMBLOB   NOT NULL,
  phase         VARCHAR(16)  NOT NULL,
  asked         BIGINT       NOT NULL, -- a wish for a fresh listing, or 0
  listener_lock VARCHAR(64),           -- a listener's pattern lasts while this server-side lock is held
  problem       BLOB,
  PRIMARY KEY (capture, id)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_0900_bin;

-- The tables that each pattern has met.
CREATE TABLE IF NOT EXISTS capture_match (
  capture         BIGINT      NOT NULL,
  pattern         BIGINT      NOT NULL,
  source_database VARCHAR(64) NOT NULL,
  source_table    VARCHAR(64) NOT NULL,
  subscription    BIGINT      NOT NULL,
  present         BOOL        NOT NULL, -- false once the table was dropped or excluded
  PRIMARY KEY (capture, pattern, source_database, source_table),
  KEY by_subscription (capture, subscription)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_0900_bin;

-- How far a reader had come when it fell behind, caught up or stopped. While it keeps up, it writes nothing.
CREATE TABLE IF NOT EXISTS capture_reader (
  capture      BIGINT NOT NULL PRIMARY KEY,
  complete_to  BIGINT NOT NULL, -- all that the source committed before is stored. Milliseconds since 1970
  behind_epoch BIGINT NOT NULL  -- the epoch token of the reader if it is behind, else 0
) ENGINE = InnoDB;

-- What a host has asked the log to keep for a time, even once it is released.
CREATE TABLE IF NOT EXISTS capture_hold (
  capture        BIGINT       NOT NULL,
  name           VARCHAR(191) NOT NULL,
  subscription   BIGINT       NOT NULL,
  released_frame BIGINT       NOT NULL, -- frames up to here may go
  held_until     BIGINT       NOT NULL, -- milliseconds since 1970
  PRIMARY KEY (capture, name, subscription),
  KEY by_subscription (capture, subscription)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_0900_bin;

-- Streams that the main reader does not write. What they lack waits in the source's binlog.
CREATE TABLE IF NOT EXISTS capture_parked (
  capture      BIGINT     NOT NULL,
  stream       BIGINT     NOT NULL,
  place        MEDIUMBLOB NOT NULL,
  kept_seconds BIGINT     NOT NULL, -- how long the source keeps its binlog, or 0
  problem      BLOB,
  PRIMARY KEY (capture, stream)
) ENGINE = InnoDB;

-- Streams that go on from a frame of another.
CREATE TABLE IF NOT EXISTS capture_fork (
  capture BIGINT NOT NULL,
  stream  BIGINT NOT NULL,
  parent  BIGINT NOT NULL,
  frame   BIGINT NOT NULL,
  PRIMARY KEY (capture, stream)
) ENGINE = InnoDB;
