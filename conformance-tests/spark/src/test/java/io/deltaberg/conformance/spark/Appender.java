package io.deltaberg.conformance.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.apache.spark.sql.Encoders;

/**
 * Commits to a table of one column, {@code id}, far faster than Spark can. Delta's writer puts each
 * row in a file of its own in one commit, whose actions are then dealt out, one to a commit.
 */
final class Appender {
  private final DeltaFolder table;
  private final Queue<String> actions = new ArrayDeque<>();
  private long version;

  Appender(DeltaFolder table, List<Long> ids) throws IOException {
    this.table = table;
    this.version = table.version();
    DeltaFolder staging = new DeltaFolder(table.path().resolveSibling("_" + table.name()));
    Spark.session()
        .createDataset(ids, Encoders.LONG())
        .toDF("id")
        .coalesce(1)
        .write()
        .format("delta")
        .option("maxRecordsPerFile", 1)
        .save(staging.path().toString());
    for (Path file : Lake.files(staging.path())) {
      if (file.getParent().equals(staging.path())) {
        Files.move(file, table.path().resolve(file.getFileName()));
      }
    }
    Files.readAllLines(staging.commit(0)).stream()
        .filter(line -> line.startsWith("{\"add\""))
        .forEach(actions::add);
  }

  boolean hasNext() {
    return !actions.isEmpty();
  }

  /** Returns the new version. */
  long commitNext() throws IOException {
    Path staged = Files.writeString(table.logFolder().resolve(".staged"), actions.remove() + "\n");
    Files.move(staged, table.commit(++version));
    return version;
  }
}
