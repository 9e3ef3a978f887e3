package io.deltaberg.conformance.operations;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The Helm chart, with the example's values. */
final class Chart {
  static final Path FOLDER = Programs.ROOT.resolve("deploy/helm/deltaberg");

  private Chart() {}

  static String helm(String command, String... options) throws IOException, InterruptedException {
    ProcessBuilder helm =
        new ProcessBuilder(
            Programs.tool("helm/bin/helm").toString(),
            command,
            FOLDER.toString(),
            "--values=" + FOLDER.resolveSibling("example-values.yaml"));
    helm.command().addAll(List.of(options));
    return Command.output(helm);
  }

  /** The manifests, by kind. */
  static Map<String, JsonNode> render(String... options) throws IOException, InterruptedException {
    return new YAMLMapper()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(helm("template", options))
            .readAll()
            .stream()
            .filter(manifest -> manifest.has("kind"))
            .collect(toMap(manifest -> manifest.get("kind").asText(), manifest -> manifest));
  }

  static JsonNode container(Map<String, JsonNode> manifests) {
    return manifests.get("Deployment").at("/spec/template/spec/containers/0");
  }
}
