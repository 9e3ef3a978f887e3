package io.deltaberg.delta.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import io.deltaberg.delta.protocol.LogJson;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Predicate;

/** Streams the actions of a JSON log file. Blank lines are allowed, as in Delta's own reader. */
final class JsonActions extends FilterInputStream {
  private long lineBytes;

  private JsonActions(InputStream in) {
    super(in);
  }

  /** Visits actions until the visitor returns false. */
  static void read(InputStream in, Predicate<JsonNode> visitor) throws IOException {
    JsonActions limited = new JsonActions(in);
    try (JsonParser parser = LogJson.MAPPER.createParser(limited);
        MappingIterator<JsonNode> actions = LogJson.MAPPER.readValues(parser, JsonNode.class)) {
      while (actions.hasNextValue()) {
        JsonNode action = actions.nextValue();
        if (action == null || !action.isObject()) {
          throw new IOException("a line is not a JSON object");
        }
        if (!visitor.test(action)) {
          return;
        }
        limited.lineBytes = 0;
      }
    }
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (lineBytes > LogJson.MAX_LINE) {
      throw new IOException("a line is longer than %d MiB".formatted(LogJson.MAX_LINE >> 20));
    }
    int count = super.read(into, offset, length);
    lineBytes += Math.max(count, 0);
    return count;
  }
}
