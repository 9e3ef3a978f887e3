package io.deltaberg.conformance.spark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.stats.StatisticsCollection;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** A table as Delta's own Spark writer and reader see it. */
record DeltaFolder(Path path) {
  String name() {
    return path.getFileName().toString();
  }

  /** Runs statements in which {@code $t} stands for this table. */
  DeltaFolder run(String... statements) {
    for (String statement : statements) {
      query(statement).collectAsList();
    }
    return this;
  }

  /** Runs a statement in a session that has settings of its own. */
  void run(SparkSession session, String statement) {
    query(session, statement).collectAsList();
  }

  Dataset<Row> query(String statement) {
    return query(Spark.session(), statement);
  }

  Dataset<Row> query(SparkSession session, String statement) {
    return session.sql(statement.replace("$t", "delta.`" + path + "`"));
  }

  Dataset<Row> read() {
    return query("SELECT * FROM $t");
  }

  Rows rows() {
    return Rows.of(read());
  }

  Rows rows(long version) {
    return Rows.of(query("SELECT * FROM $t VERSION AS OF " + version));
  }

  /** The state after the last statement that this JVM ran on the table. */
  Snapshot snapshot() {
    return log().unsafeVolatileSnapshot();
  }

  long version() {
    return snapshot().version();
  }

  void checkpoint() {
    checkpoint(Spark.session());
  }

  void checkpoint(SparkSession session) {
    DeltaLog log = log();
    SparkSession.setActiveSession(session);
    log.checkpoint(log.unsafeVolatileSnapshot(), Option.empty());
  }

  /** Adds every file again, with the statistics that the table's properties now ask for. */
  void recomputeStatistics(SparkSession session) {
    StatisticsCollection.recompute(
        session,
        log(),
        Option.empty(),
        CollectionConverters.asScala(List.<Expression>of(Literal.TrueLiteral())).toSeq(),
        file -> true);
  }

  /** Makes Delta forget what it has cached, after the folder was changed behind its back. */
  void forget() {
    DeltaLog.invalidateCache(Spark.session(), new org.apache.hadoop.fs.Path(path.toString()));
  }

  /** Copies the whole folder, our metadata included, to a name beside it. */
  DeltaFolder copyTo(String name) throws IOException {
    DeltaFolder copy = new DeltaFolder(path.resolveSibling(name));
    FileUtils.copyDirectory(path.toFile(), copy.path().toFile());
    return copy;
  }

  Path logFolder() {
    return path.resolve("_delta_log");
  }

  Path commit(long version) {
    return logFolder().resolve("%020d.json".formatted(version));
  }

  Path ourFolder() {
    return path.resolve("_deltaberg");
  }

  private DeltaLog log() {
    return DeltaLog.forTable(Spark.session(), path.toString());
  }
}
