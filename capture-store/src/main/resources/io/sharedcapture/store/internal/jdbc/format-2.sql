-- What format 2 adds. Processes that know only format 1 go on beside it, so it only creates tables.

-- The scripts after the first that have run.
CREATE TABLE IF NOT EXISTS capture_migration (
  version INT NOT NULL PRIMARY KEY
) ENGINE = InnoDB;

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
