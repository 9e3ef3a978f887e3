package io.deltaberg.delta.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.delta.protocol.LogJson;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * Streams the actions of a JSON log file. Like Spark's JSON reader, it allows blank lines, a byte
 * order mark, single quotes, NaN, and an array of actions on one line. The last of equal keys wins.
 */
final class JsonActions extends FilterInputStream {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** Parsing a line holds it several times over, as characters, as a string and as bytes. */
  private static final int HEAP_PER_BYTE = 5;

  /** Lines up to this length need no heap reserved. */
  private static final int SHORT_LINE = 1 << 20;

  private final LongConsumer heap;
  private long lineBytes;
  private long longestLine = SHORT_LINE;

  private JsonActions(InputStream in, LongConsumer heap) {
    super(in);
    this.heap = heap;
  }

  /**
   * Visits actions until the visitor returns false.
   *
   * @param heap is told of the bytes that a long line takes, before it takes them
   */
  static void read(InputStream in, LongConsumer heap, Predicate<JsonNode> visitor)
      throws IOException {
    JsonActions limited = new JsonActions(in, heap);
    try (JsonParser json = LogJson.MAPPER.createParser(limited)) {
      json.enable(JsonReadFeature.ALLOW_SINGLE_QUOTES.mappedFeature());
      json.enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature());
      for (int previous = 0; json.nextToken() != null; limited.lineBytes = 0) {
        int line = json.currentTokenLocation().getLineNr();
        if (line == previous) {
          // Spark drops the second action and delta-rs applies it, so neither reading is safe.
          throw new IOException("line %d holds more than one JSON value".formatted(line));
        }
        previous = line;
        JsonNode value = value(json);
        for (JsonNode action : value.isArray() ? value : List.of(value)) {
          if (!action.isObject()) {
            throw new IOException("line %d is not a JSON object".formatted(line));
          }
          if (!visitor.test(action)) {
            return;
          }
        }
      }
    }
  }

  /**
   * Numbers other than longs keep their text, since a partition value may be written as a number,
   * and a double would change its digits.
   */
  private static JsonNode value(JsonParser json) throws IOException {
    return switch (json.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = NODES.objectNode();
        for (String name; (name = json.nextFieldName()) != null; ) {
          json.nextToken();
          object.set(name, value(json));
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        while (json.nextToken() != JsonToken.END_ARRAY) {
          array.add(value(json));
        }
        yield array;
      }
      case VALUE_NULL -> NODES.nullNode();
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(json.getBooleanValue());
      case VALUE_NUMBER_INT ->
          json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? NODES.textNode(json.getText())
              : NODES.numberNode(json.getLongValue());
      default -> NODES.textNode(json.getText());
    };
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (lineBytes > LogJson.MAX_LINE) {
      throw new IOException("a line is longer than %d MiB".formatted(LogJson.MAX_LINE >> 20));
    }
    int count = super.read(into, offset, length);
    lineBytes += Math.max(count, 0);
    if (lineBytes > longestLine) {
      heap.accept((lineBytes - longestLine) * HEAP_PER_BYTE);
      longestLine = lineBytes;
    }
    return count;
  }
}
