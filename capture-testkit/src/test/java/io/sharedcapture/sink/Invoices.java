package io.sharedcapture.sink;

/** A chain of three tables, with a row in the middle for each customer and two at the end. */
final class Invoices {
  static final String[] CHAIN = {"customer", "invoice", "line"};

  private Invoices() {}

  static void create(Mirror mirror, int customers) {
    mirror.source(
        "CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(20))",
        """
        CREATE TABLE invoice (id INT PRIMARY KEY, customer INT,
          CONSTRAINT billed FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE CASCADE ON UPDATE CASCADE)""",
        """
        CREATE TABLE line (id INT PRIMARY KEY, invoice INT,
          FOREIGN KEY (invoice) REFERENCES invoice (id) ON DELETE CASCADE)""",
        "SET cte_max_recursion_depth = 100000",
        "INSERT INTO customer " + numbers(customers) + " SELECT i, 'someone' FROM n",
        "INSERT INTO invoice SELECT id * 10, id FROM customer",
        "INSERT INTO line SELECT id * 10 + k, id FROM invoice, (SELECT 0 k UNION SELECT 1) two");
  }

  /** Returns the clause that makes a table {@code n} of the numbers {@code i} from 1. */
  static String numbers(int count) {
    return "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < "
        + count
        + ")";
  }
}
