package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.deltaberg.conformance.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Tables from many writers, with the rows that Delta's reader gave for them. */
final class Corpus {
  /** The settings under which only broken tables are refused. */
  static final String REMEDIES = "copy: when-needed\npartition-time-zone: UTC";

  /** A regular expression that picks tables by name. */
  static final String ONLY = System.getProperty("corpus.only", "");

  /**
   * What a load must give.
   *
   * @param expect {@code rows}, {@code refusal} or {@code rows-or-refusal}
   */
  record Case(String name, String expect) {
    @Override
    public String toString() {
      return name;
    }

    boolean isBroken() {
      return expect.equals("refusal");
    }

    boolean mayNeedRemedy() {
      return expect.equals("rows-or-refusal");
    }

    /** The versions whose rows are known, oldest first. */
    List<Long> versions() {
      return Lake.files(Programs.shared("corpus/expected/" + name)).stream()
          .map(file -> Long.valueOf(file.getFileName().toString().replace(".parquet", "")))
          .sorted()
          .toList();
    }

    Rows rows(long version) throws IOException {
      Path file = Programs.shared("corpus/expected/%s/%d.parquet".formatted(name, version));
      // Given the schema, Spark saves the job that would find it.
      try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
        String schema =
            reader
                .getFileMetaData()
                .getKeyValueMetaData()
                .get("org.apache.spark.sql.parquet.row.metadata");
        return Rows.of(
            Spark.session()
                .read()
                .schema((StructType) DataType.fromJson(schema))
                .parquet(file.toString()));
      }
    }
  }

  private Corpus() {}

  static List<Case> cases() throws IOException {
    JsonNode all = new ObjectMapper().readTree(Programs.shared("corpus/cases.json").toFile());
    Pattern only = Pattern.compile(ONLY);
    List<Case> cases = new ArrayList<>();
    for (Map.Entry<String, JsonNode> entry : all.properties()) {
      if (only.matcher(entry.getKey()).find()) {
        cases.add(new Case(entry.getKey(), entry.getValue().get("expect").asText()));
      }
    }
    return cases;
  }

  static Lake unpack(String name) throws IOException, InterruptedException {
    Path archive = Programs.shared("corpus/tables.tar.gz");
    Lake lake = Lake.create(name);
    Process tar =
        new ProcessBuilder("tar", "-xzf", archive.toString())
            .directory(lake.root().resolve(Lake.NAMESPACE).toFile())
            .start();
    assertThat(tar.waitFor()).isZero();
    return lake;
  }

  /** A hash of each file outside {@code _deltaberg}. */
  static Map<Path, HashCode> deltaFiles(DeltaFolder table) throws IOException {
    Map<Path, HashCode> hashes = new TreeMap<>();
    for (Path file : Lake.files(table.path())) {
      if (!file.startsWith(table.ourFolder())) {
        hashes.put(file, Hashing.sha256().hashBytes(Files.readAllBytes(file)));
      }
    }
    return hashes;
  }
}
