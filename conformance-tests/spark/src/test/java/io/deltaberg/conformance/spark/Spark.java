package io.deltaberg.conformance.spark;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The one local Spark session, with Delta and Iceberg, that all tests share. Never stop it. */
final class Spark {
  private static final AtomicInteger CATALOGS = new AtomicInteger();
  private static final SparkSession SESSION = start();

  private Spark() {}

  static SparkSession session() {
    // Delta finds its session through the thread.
    SparkSession.setActiveSession(SESSION);
    return SESSION;
  }

  static Dataset<Row> sql(String statement) {
    return session().sql(statement);
  }

  /**
   * Attaches a REST catalog under a new name, which it returns. Each query loads its table anew.
   */
  static String catalog(String uri, Map<String, String> properties) {
    String name = "catalog" + CATALOGS.incrementAndGet();
    String key = "spark.sql.catalog." + name;
    SESSION.conf().set(key, "org.apache.iceberg.spark.SparkCatalog");
    SESSION.conf().set(key + ".type", "rest");
    SESSION.conf().set(key + ".uri", uri);
    SESSION.conf().set(key + ".cache-enabled", "false");
    properties.forEach((property, value) -> SESSION.conf().set(key + "." + property, value));
    return name;
  }

  /** Apart from the extensions, these settings only make tiny queries quick. */
  private static SparkSession start() {
    return SparkSession.builder()
        .master("local[2]")
        .config(
            "spark.sql.extensions",
            "io.delta.sql.DeltaSparkSessionExtension,"
                + "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.ui.showConsoleProgress", false)
        .config("spark.sql.ui.explainMode", "simple")
        .config("spark.sql.ui.retainedExecutions", 1)
        .config("spark.ui.retainedJobs", 10)
        .config("spark.ui.retainedStages", 10)
        .config("spark.sql.warehouse.dir", Path.of("target/warehouse").toAbsolutePath().toString())
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.datetime.java8API.enabled", true)
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.sql.adaptive.enabled", false)
        .config("spark.sql.codegen.wholeStage", false)
        .config("spark.sql.codegen.factoryMode", "NO_CODEGEN")
        // Extracting from a variant inside a Parquet scan works only with generated code.
        .config("spark.sql.variant.pushVariantIntoScan", false)
        .config("spark.sql.artifact.isolation.enabled", false)
        .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", 1)
        .config("spark.broadcast.compress", false)
        .config("spark.shuffle.compress", false)
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.databricks.delta.retentionDurationCheck.enabled", false)
        .config("spark.delta.logStore.file.impl", "io.delta.storage.LocalLogStore")
        .config("spark.hadoop.fs.file.impl", PlainFileSystem.class.getName())
        .getOrCreate();
  }
}
