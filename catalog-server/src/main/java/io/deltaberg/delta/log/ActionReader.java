package io.deltaberg.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeletionVector;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.table.UnservableException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns actions into records, alike for JSON commits and for checkpoints. Thread-safe. */
public final class ActionReader {
  private final LogPaths paths;
  private final StatsSpool spool;

  /** One map per partition, however many files it has. */
  private final Map<JsonNode, Map<String, String>> partitions = new ConcurrentHashMap<>();

  ActionReader(LogPaths paths, StatsSpool spool) {
    this.paths = paths;
    this.spool = spool;
  }

  void read(JsonNode action, LogDiff into) {
    if (action.hasNonNull("add")) {
      into.put(
          add(action.get("add")), DeletionVector.isEmpty(action.get("add").path("deletionVector")));
      into.dataChange |= action.get("add").path("dataChange").asBoolean(true);
    }
    if (action.hasNonNull("remove")) {
      JsonNode remove = action.get("remove");
      into.put(
          new RemoveFile(path(remove), partitionValues(remove), vector(remove)),
          DeletionVector.isEmpty(remove.path("deletionVector")));
      into.dataChange |= remove.path("dataChange").asBoolean(true);
    }
    if (action.hasNonNull("metaData")) {
      into.metadata = metadata(action.get("metaData"));
    }
    if (action.hasNonNull("protocol")) {
      JsonNode protocol = action.get("protocol");
      into.protocol =
          new DeltaProtocol(
              protocol.path("minReaderVersion").asInt(),
              texts(protocol.path("readerFeatures")),
              texts(protocol.path("writerFeatures")));
    }
    if (action.hasNonNull("commitInfo")) {
      JsonNode info = action.get("commitInfo");
      into.operation = info.path("operation").asText(into.operation);

      into.timestampMillis = info.path("inCommitTimestamp").asLong(into.timestampMillis);
    }
  }

  private AddFile add(JsonNode add) {
    String path = path(add);
    if (add.path("size").asLong(-1) < 0) {
      throw UnservableException.brokenLog("the file %s has no size".formatted(path));
    }
    byte[] stats = stats(add);
    return new AddFile(
        path,
        partitionValues(add),
        vector(add),
        add.path("size").asLong(),
        add.path("modificationTime").asLong(),
        StatsPrefilter.rows(stats),
        spool.add(stats),
        StatsPrefilter.hasAncientDate(stats));
  }

  private static byte[] stats(JsonNode add) {
    JsonNode stats = add.path("stats");
    if (stats instanceof BinaryNode bytes) {
      return bytes.binaryValue();
    }
    if (stats.isTextual()) {
      return stats.asText().getBytes(UTF_8);
    }
    JsonNode parsed = add.path("stats_parsed");
    return parsed.isObject() ? parsed.toString().getBytes(UTF_8) : new byte[0];
  }

  private String path(JsonNode file) {
    String path = file.path("path").asText("");
    if (path.isEmpty()) {
      throw UnservableException.brokenLog("a file action has no path");
    }
    return paths.decode(path);
  }

  private @Nullable DeletionVector vector(JsonNode file) {
    return DeletionVector.parse(file.path("deletionVector"), paths);
  }

  private Map<String, String> partitionValues(JsonNode file) {
    return partitions.computeIfAbsent(file.path("partitionValues"), ActionReader::textsByKey);
  }

  private static DeltaMetadata metadata(JsonNode json) {
    String format = json.path("format").path("provider").asText("parquet");
    if (!format.equalsIgnoreCase("parquet")) {
      throw new UnservableException(
          "its data files are in the format '%s'".formatted(format), "Rewrite them as Parquet");
    }
    return new DeltaMetadata(
        json.path("id").asText(""),
        json.path("description").asText(""),
        json.path("schemaString").asText(""),
        texts(json.path("partitionColumns")),
        textsByKey(json.path("configuration")));
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  /** Leaves out empty values, which the protocol reads as NULL. */
  private static Map<String, String> textsByKey(JsonNode object) {
    Map<String, String> texts = new HashMap<>();
    object.forEachEntry((key, value) -> texts.put(key, value.asText("")));
    texts.values().removeIf(String::isEmpty);
    return Collections.unmodifiableMap(texts);
  }
}
