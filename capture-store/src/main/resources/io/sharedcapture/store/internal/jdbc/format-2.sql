-- What format 2 adds. Processes that know only format 1 go on beside it, so it only creates tables.

-- The scripts after the first that have run.
CREATE TABLE IF NOT EXISTS capture_migration (
  version INT NOT NULL PRIMARY KEY
) ENGINE = InnoDB;
