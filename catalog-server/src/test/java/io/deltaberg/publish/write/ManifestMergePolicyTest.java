package io.deltaberg.publish.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.publish.format.PathIndex;
import io.deltaberg.publish.plan.FileRemovals;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestMergePolicyTest {
  @ParameterizedTest
  @CsvSource({"10000, 88", "500000, 6", "2000000, 0"})
  void mergesNoMoreBytesThanTheHeapTakes(long length, int merged) {
    List<ManifestFile> manifests = Collections.nCopies(120, manifestOf(length));

    assertThat(
            ManifestMergePolicy.choose(
                manifests, 5, 1000, new PathIndex(), new FileRemovals(List.of())))
        .hasSize(merged);
  }

  private static ManifestFile manifestOf(long length) {
    GenericManifestFile manifest =
        new GenericManifestFile(AvroSchemaUtil.convert(ManifestFile.schema(), "manifest_file"));
    Map.of(
            ManifestFile.PATH,
            "m.avro",
            ManifestFile.LENGTH,
            length,
            ManifestFile.ADDED_FILES_COUNT,
            100,
            ManifestFile.EXISTING_FILES_COUNT,
            0)
        .forEach(
            (field, value) -> manifest.set(ManifestFile.schema().columns().indexOf(field), value));
    return manifest;
  }
}
