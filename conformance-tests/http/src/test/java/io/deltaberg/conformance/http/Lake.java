package io.deltaberg.conformance.http;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A folder of Delta tables with no rows, which is all that tests of HTTP behaviour need. */
record Lake(Path root) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SCHEMA =
      """
      {"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}}]}\
      """;

  Lake tables(String... paths) {
    for (String path : paths) {
      create(path, Map.of("minReaderVersion", 1, "minWriterVersion", 2));
    }
    return this;
  }

  Lake tableNeeding(String path, String readerFeature) {
    List<String> features = List.of(readerFeature);
    create(
        path,
        Map.of(
            "minReaderVersion",
            3,
            "minWriterVersion",
            7,
            "readerFeatures",
            features,
            "writerFeatures",
            features));
    return this;
  }

  Lake emptyCommit(String path, int version) {
    commit(path, version, List.of(Map.of("commitInfo", Map.of("operation", "WRITE"))));
    return this;
  }

  private void create(String path, Map<String, ?> protocol) {
    Map<String, ?> metadata =
        Map.of(
            "id", UUID.randomUUID().toString(),
            "format", Map.of("provider", "parquet", "options", Map.of()),
            "schemaString", SCHEMA,
            "partitionColumns", List.of(),
            "configuration", Map.of());
    commit(path, 0, List.of(Map.of("protocol", protocol), Map.of("metaData", metadata)));
  }

  private void commit(String path, int version, List<Map<String, ?>> actions) {
    try {
      Path log = Files.createDirectories(root.resolve(path).resolve("_delta_log"));
      Files.write(
          log.resolve("%020d.json".formatted(version)),
          actions.stream().map(action -> JSON.valueToTree(action).toString()).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
