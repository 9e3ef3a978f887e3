package io.deltaberg.conformance.spark;

import java.util.List;
import java.util.Random;
import org.apache.spark.sql.SparkSession;

/** Spark's settings that change how a Delta table is stored, but not which rows it has. */
final class WriterSettings {
  /**
   * @param served the values whose files are served with default settings
   * @param copied the values whose files may need repaired copies
   */
  private record Setting(String key, List<String> served, List<String> copied) {}

  private static final String PARQUET = "spark.sql.parquet.";
  private static final String DELTA = "spark.databricks.delta.";
  private static final List<Setting> SETTINGS =
      List.of(
          new Setting(
              PARQUET + "compression.codec",
              List.of("snappy", "gzip", "zstd", "uncompressed"),
              List.of("lz4", "lz4_raw")),
          new Setting(
              PARQUET + "outputTimestampType",
              List.of("INT96", "TIMESTAMP_MICROS"),
              List.of("TIMESTAMP_MILLIS")),
          new Setting(PARQUET + "writeLegacyFormat", List.of("false", "true"), List.of()),
          new Setting(
              PARQUET + "datetimeRebaseModeInWrite", List.of("CORRECTED"), List.of("LEGACY")),
          new Setting(PARQUET + "int96RebaseModeInWrite", List.of("CORRECTED"), List.of("LEGACY")),
          new Setting("parquet.writer.version", List.of("v1", "v2"), List.of()),
          new Setting("parquet.enable.dictionary", List.of("true", "false"), List.of()),
          new Setting(
              "spark.sql.session.timeZone",
              List.of("UTC", "America/Los_Angeles", "Asia/Kathmandu", "GMT+8:00"),
              List.of()),
          new Setting(DELTA + "stats.collect", List.of("true", "true", "false"), List.of()),
          new Setting(DELTA + "writeChecksumFile.enabled", List.of("true", "false"), List.of()),
          new Setting(DELTA + "checkpoint.partSize", List.of("1000000", "4"), List.of()),
          new Setting(
              DELTA + "checkpointV2.topLevelFileFormat", List.of("json", "parquet"), List.of()));

  private WriterSettings() {}

  /** Draws a new value for each setting. */
  static void shuffle(SparkSession session, Random random, boolean mayNeedCopies) {
    for (Setting setting : SETTINGS) {
      int served = setting.served().size();
      int choice = random.nextInt(served + (mayNeedCopies ? setting.copied().size() : 0));
      String value =
          choice < served ? setting.served().get(choice) : setting.copied().get(choice - served);
      session.conf().set(setting.key(), value);
    }
  }
}
