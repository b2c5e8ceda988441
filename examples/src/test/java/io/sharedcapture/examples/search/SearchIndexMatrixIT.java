package io.sharedcapture.examples.search;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.Sink;
import io.sharedcapture.testkit.matrix.CallbackSinkMatrix;
import io.sharedcapture.testkit.matrix.Promise;
import io.sharedcapture.testkit.matrix.Target;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

class SearchIndexMatrixIT extends CallbackSinkMatrix {
  @Override
  protected Sink sink(Target target) {
    return new SearchIndex(target.folder());
  }

  @Override
  protected Optional<Checkpoint> checkpoint(Target target) throws IOException {
    return Optional.of(new FileCheckpoint(target.folder()));
  }

  @Override
  protected Promise promise() {
    return Promise.atLeastOnce();
  }

  @Override
  protected List<Map<String, String>> rows(Target target, TableName table) throws IOException {
    return new SearchIndex(target.folder()).search(table.table(), "");
  }
}
