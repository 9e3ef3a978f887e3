package io.deltaberg.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.delta.protocol.LogJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A random log with no data files. It adds, removes and adds files again, swaps deletion vectors,
 * respells paths and changes its metadata, and has checkpoints of every form.
 */
final class GeneratedLog {
  static final int VERSIONS = 12;

  private static final String PROTOCOL =
      """
      {"protocol":{"minReaderVersion":3,"minWriterVersion":7,
       "readerFeatures":["deletionVectors","v2Checkpoint"],
       "writerFeatures":["deletionVectors","v2Checkpoint"]}}""";
  private static final String SCHEMA =
      """
      {"type":"struct","fields":[{"name":"id","type":"long","nullable":true,"metadata":{}},\
      {"name":"p","type":"string","nullable":true,"metadata":{}}]}""";

  private final Path table;
  private final Path log;
  private final Random random;
  private final boolean respells;
  private final Map<Integer, ObjectNode> live = new TreeMap<>();
  private final List<JsonNode> tombstones = new ArrayList<>();
  private final JsonNode protocol = LogJson.MAPPER.readTree(PROTOCOL);
  private JsonNode metadata;

  private GeneratedLog(Path table, long seed) throws IOException {
    this.table = table;
    this.log = Files.createDirectories(table.resolve("_delta_log"));
    this.random = new Random(seed);
    this.respells = random.nextBoolean();
  }

  static void write(Path table, long seed) throws IOException {
    GeneratedLog log = new GeneratedLog(table, seed);
    for (int version = 0; version < VERSIONS; version++) {
      log.commit(version);
      if (log.random.nextInt(3) == 0) {
        log.checkpoint(version);
      }
    }
  }

  private void commit(int version) throws IOException {
    List<JsonNode> actions = new ArrayList<>();
    if (version == 0) {
      actions.add(protocol);
    }
    if (version == 0 || random.nextInt(4) == 0) {
      metadata = metadata(version);
      actions.add(metadata);
    }
    for (int file : random.ints(4, 0, 8).distinct().toArray()) {
      ObjectNode before = live.remove(file);
      ObjectNode after = before == null || random.nextBoolean() ? add(file) : null;
      if (after != null) {
        live.put(file, after);
        actions.add(action("add", after));
      }
      if (before != null && (after == null || !identity(before).equals(identity(after)))) {
        JsonNode remove = action("remove", identity(before).put("dataChange", true));
        actions.add(remove);
        tombstones.add(remove);
      }
    }
    Collections.shuffle(actions, random);
    actions.add(0, action("commitInfo", object().put("operation", "WRITE")));
    writeJson(log.resolve("%020d.json".formatted(version)), actions);
  }

  private static ObjectNode identity(ObjectNode file) {
    return file.deepCopy().retain("path", "deletionVector");
  }

  private JsonNode metadata(int version) {
    ObjectNode json = object().put("id", "table").put("schemaString", SCHEMA);
    json.putObject("format").put("provider", "parquet").putObject("options");
    json.putArray("partitionColumns").add("p");
    json.putObject("configuration").put("delta.checkpointInterval", "" + (version + 1));
    return action("metaData", json);
  }

  private ObjectNode add(int file) {
    String path = "p=a%20b/" + file;
    List<String> spellings = List.of(path, path.replace("=", "%3D"), "file:" + table + "/" + path);
    ObjectNode add =
        object()
            .put(
                "path",
                file == 0 ? "file:/elsewhere/0" : spellings.get(respells ? random.nextInt(3) : 0))
            .put("size", 1 + random.nextInt(1000))
            .put("modificationTime", 1)
            .put("dataChange", true)
            .put("stats", "{\"numRecords\":%d}".formatted(10 + random.nextInt(1000)));
    add.putObject("partitionValues").put("p", random.nextBoolean() ? "a b" : null);
    if (random.nextBoolean()) {
      int vector = 1 + random.nextInt(3);
      add.putObject("deletionVector")
          .put("storageType", "p")
          .put("pathOrInlineDv", "file:/vectors/" + file)
          .put("offset", vector)
          .put("sizeInBytes", 30)
          .put("cardinality", vector);
    }
    return add;
  }

  private void checkpoint(int version) throws IOException {
    List<JsonNode> files = new ArrayList<>();
    live.values().forEach(add -> files.add(action("add", add)));
    tombstones.stream()
        .distinct()
        .filter(
            gone ->
                live.values().stream()
                    .noneMatch(
                        add -> identity(add).equals(identity((ObjectNode) gone.get("remove")))))
        .forEach(files::add);
    List<JsonNode> top = new ArrayList<>(List.of(protocol, metadata));
    String name = "%020d.checkpoint".formatted(version);
    int form = random.nextInt(4);
    if (form < 2) {
      top.addAll(files);
      Collections.shuffle(top, random);
      for (int part = 0; part <= form; part++) {
        String suffix = form == 0 ? "" : ".%010d.%010d".formatted(part + 1, 2);
        CheckpointWriter.write(log.resolve(name + suffix + ".parquet"), share(top, part, form + 1));
      }
      return;
    }
    top.add(action("checkpointMetadata", object().put("version", version)));
    for (int part = 0; part < 2; part++) {
      Path sidecar = Files.createDirectories(log.resolve("_sidecars")).resolve(uuid() + ".parquet");
      CheckpointWriter.write(sidecar, share(files, part, 2));
      top.add(
          action(
              "sidecar",
              object()
                  .put("path", sidecar.getFileName().toString())
                  .put("sizeInBytes", Files.size(sidecar))
                  .put("modificationTime", 1)));
    }
    if (form == 2) {
      writeJson(log.resolve(name + "." + uuid() + ".json"), top);
    } else {
      CheckpointWriter.write(log.resolve(name + "." + uuid() + ".parquet"), top);
    }
  }

  private static List<JsonNode> share(List<JsonNode> actions, int part, int parts) {
    return IntStream.range(0, actions.size())
        .filter(i -> i % parts == part)
        .mapToObj(actions::get)
        .toList();
  }

  private UUID uuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }

  private static void writeJson(Path file, List<JsonNode> actions) throws IOException {
    Files.write(file, actions.stream().map(JsonNode::toString).toList());
  }

  private static JsonNode action(String kind, JsonNode fields) {
    return object().set(kind, fields);
  }

  private static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }
}
