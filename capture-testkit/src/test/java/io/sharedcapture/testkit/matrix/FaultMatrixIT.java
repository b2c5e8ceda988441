package io.sharedcapture.testkit.matrix;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.JdbcSink;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The whole matrix, with the library's own table sink. */
class FaultMatrixIT extends JdbcSinkMatrix {
  @Override
  protected JdbcSink sink(Target target) {
    return MySqlTableSink.into(target.dataSource()).initializedTarget();
  }

  @Override
  protected List<Map<String, String>> rows(Target target, TableName table) throws SQLException {
    return target.query("SELECT * FROM " + TableName.quote(table.table()));
  }

  @Override
  String usualArrangement() {
    return "turn-0";
  }

  @Override
  boolean copiesBaseline() {
    return true;
  }

  @Override
  List<Case> cases() {
    return Stream.of(
            BoundaryCases.all(),
            CommitCases.all(),
            TableCases.all(),
            SinkCases.all(),
            RemovalCases.all(),
            ConsumerCases.all(),
            DamageCases.all(),
            SourceCases.all(),
            OwnerCases.all(),
            LoadCases.all(),
            ParkingCases.all(),
            PruneCases.all())
        .flatMap(List::stream)
        .toList();
  }
}
