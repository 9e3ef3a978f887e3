package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.hash.HashCode;
import io.deltaberg.conformance.spark.Corpus.Case;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads the corpus with Spark. {@code -Dcorpus.only=REGEX} picks tables. */
@Execution(CONCURRENT)
class CorpusIT {
  /**
   * Tables whose history starts late, at the version that replaced their schema or changed a type
   * in a way that Iceberg forbids within one table. All others must offer every version.
   */
  private static final Map<String, Long> FIRST_EXACT_VERSION =
      Map.of(
          "golden_time_travel_partition_changes_b", 1L,
          "golden_type_widening", 2L,
          "made_schema_replaced", 2L,
          "made_widening_scale", 2L);

  private static Lake plainLake;
  private static Lake copyingLake;
  private static Server plain;
  private static Server copying;

  @BeforeAll
  static void start() throws Exception {
    plainLake = Corpus.unpack("corpus");
    copyingLake = Corpus.unpack("corpus-copying");
    plain = plainLake.serve("");
    copying = copyingLake.serve(Corpus.REMEDIES);
  }

  @AfterAll
  static void stop() {
    Server.closeAll(plain, copying);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.deltaberg.conformance.spark.Corpus#cases")
  void isServedExactlyOrRefused(Case table) throws IOException {
    DeltaFolder original = plainLake.table(table.name());
    DeltaFolder repairable = copyingLake.table(table.name());
    Map<Path, HashCode> originalFiles = Corpus.deltaFiles(original);
    Map<Path, HashCode> repairableFiles = Corpus.deltaFiles(repairable);

    if (table.isBroken()) {
      assertThat(plain.refusal(original)).contains(table.name());
      assertThat(copying.refusal(repairable)).contains(table.name());
    } else if (table.mayNeedRemedy() && plain.load(original).statusCode() != 200) {
      assertThat(plain.refusal(original))
          .contains(table.name())
          .containsAnyOf("copy: when-needed", "partition-time-zone");
      assertThat(Lake.files(original.ourFolder()))
          .noneMatch(file -> file.toString().endsWith(".parquet"));
      assertExact(table, repairable, copying);
    } else {
      assertExact(table, original, plain);
      assertThat(readsCopies(plain.metadata(original))).as("copied by default").isFalse();
      if (readsCopies(copying.metadata(repairable))) {
        assertExact(table, repairable, copying);
      }
    }

    if (!table.isBroken()) {
      long first = FIRST_EXACT_VERSION.getOrDefault(table.name(), 0L);
      assertThat(Versions.offered(copying.metadata(repairable)))
          .as("versions offered of %s", repairable.path())
          .containsAll(table.versions().stream().filter(version -> version >= first).toList());
    }
    assertThat(Corpus.deltaFiles(original)).isEqualTo(originalFiles);
    assertThat(Corpus.deltaFiles(repairable)).isEqualTo(repairableFiles);
  }

  private static void assertExact(Case table, DeltaFolder folder, Server server)
      throws IOException {
    TableMetadata metadata = server.metadata(folder);
    List<Long> versions = table.versions();
    long latest = versions.get(versions.size() - 1);
    assertThat(Versions.current(metadata)).as("version of %s", folder.path()).isEqualTo(latest);
    for (long version : versions.subList(0, versions.size() - 1)) {
      if (Versions.offered(metadata).contains(version)) {
        table
            .rows(version)
            .assertReadBy(server.read(folder, version), folder.path() + " at " + version);
      }
    }
    Queries.assertExact(table.rows(latest), server.read(folder), folder.path().toString());
  }

  private static boolean readsCopies(TableMetadata metadata) {
    for (Snapshot snapshot : metadata.snapshots()) {
      List<DataFile> files = DataFiles.of(metadata, snapshot);
      if (files.stream().anyMatch(DataFiles::isCopy)) {
        return true;
      }
    }
    return false;
  }
}
