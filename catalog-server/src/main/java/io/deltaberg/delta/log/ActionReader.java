package io.deltaberg.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeletionVector;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.LogJson;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.delta.protocol.Spelling;
import io.deltaberg.table.UnservableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns actions into records, alike for JSON commits and for checkpoints. Thread-safe. */
final class ActionReader {
  private final LogPaths paths;
  private final StatsSpool spool;

  /** One map per partition, however many files it has. */
  private final Map<JsonNode, Map<String, String>> partitions = new ConcurrentHashMap<>();

  ActionReader(LogPaths paths, StatsSpool spool) {
    this.paths = paths;
    this.spool = spool;
  }

  /** As in Delta's readers, unknown actions and fields are ignored, and so are empty actions. */
  void read(JsonNode action, LogDiff into) {
    JsonNode add = action.path("add");
    JsonNode remove = action.path("remove");
    if (hasContent(add)) {
      into.put(add(add));
      into.dataChange |= add.path("dataChange").asBoolean(true);
    } else if (hasContent(remove)) {
      String path = path(remove);
      into.put(new RemoveFile(path, vector(remove), spelling(remove, path)));
      into.dataChange |= remove.path("dataChange").asBoolean(true);
    }
    if (hasContent(action.path("metaData"))) {
      into.metadata = metadata(action.get("metaData"));
    }
    into.protocol = protocol(action).orElse(into.protocol);
    if (action.hasNonNull("commitInfo")) {
      into.info = CommitInfo.parse(action.get("commitInfo"));
    }
  }

  /** An action that is no object counts, so that it is refused and not passed over. */
  private static boolean hasContent(JsonNode action) {
    for (JsonNode field : action) {
      if (!field.isNull()) {
        return true;
      }
    }
    return action.isValueNode() && !action.isNull();
  }

  static Optional<DeltaProtocol> protocol(JsonNode action) {
    JsonNode json = action.path("protocol");
    return hasContent(json)
        ? Optional.of(
            new DeltaProtocol(
                json.path("minReaderVersion").asInt(),
                texts(json.path("readerFeatures")),
                texts(json.path("writerFeatures"))))
        : Optional.empty();
  }

  private AddFile add(JsonNode add) {
    String path = path(add);
    if (add.path("size").asLong(-1) < 0) {
      throw UnservableException.brokenLog("the file %s has no size".formatted(path));
    }
    byte[] stats = stats(add);
    // A table is served exactly without them, and no writer makes statistics of this size.
    long handle =
        spool.add(
            ByteBuffer.wrap(stats, 0, stats.length > StatsSpool.MAX_LENGTH ? 0 : stats.length));
    return new AddFile(
        path,
        partitionValues(add),
        vector(add),
        spelling(add, path),
        add.path("size").asLong(),
        add.path("modificationTime").asLong(),
        rows(stats),
        () -> spool.get(handle),
        /* loggedInUtc= */ false);
  }

  private static byte[] stats(JsonNode add) {
    JsonNode stats = add.path("stats");
    if (stats instanceof BinaryNode bytes) {
      return bytes.binaryValue();
    }
    if (stats.isTextual()) {
      return stats.asText().getBytes(UTF_8);
    }
    JsonNode parsed = stats.isObject() ? stats : add.path("stats_parsed");
    return parsed.isObject() ? parsed.toString().getBytes(UTF_8) : new byte[0];
  }

  /** The row count, which writers put first; -1 if it is absent or the text is not JSON. */
  private static long rows(byte[] stats) {
    try (JsonParser json = LogJson.MAPPER.getFactory().createParser(stats)) {
      json.nextToken();
      for (String name; (name = json.nextFieldName()) != null; json.skipChildren()) {
        if (json.nextToken() == JsonToken.VALUE_NUMBER_INT && name.equals("numRecords")) {
          return Math.max(-1, json.getLongValue());
        }
      }
      return -1;
    } catch (IOException malformed) {
      return -1;
    }
  }

  private String path(JsonNode file) {
    String path = file.path("path").asText("");
    if (path.isEmpty()) {
      throw UnservableException.brokenLog("a file action has no path");
    }
    return paths.decode(path);
  }

  private Spelling spelling(JsonNode file, String path) {
    return DeletionVector.spelling(
        file.path("deletionVector"), paths.spelling(file.path("path").asText(), path));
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
    object.forEachEntry(
        (key, value) ->
            texts.put(key, value.isContainerNode() ? value.toString() : value.asText("")));
    texts.values().removeIf(String::isEmpty);
    return Collections.unmodifiableMap(texts);
  }
}
