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
