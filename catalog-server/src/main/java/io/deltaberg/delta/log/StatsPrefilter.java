package io.deltaberg.delta.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.deltaberg.delta.protocol.LogJson;
import java.io.IOException;

/** What must be known about a file's statistics before they are parsed in full. */
final class StatsPrefilter {
  private StatsPrefilter() {}

  /** The row count, which writers put first; -1 if it is absent or the text is not JSON. */
  static long rows(byte[] stats) {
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

  /**
   * Whether some string begins like a date before 1900. Only such values differ between calendars,
   * and a false alarm merely costs a look at the file's footer.
   */
  static boolean hasAncientDate(byte[] stats) {
    for (int i = 5; i + 3 < stats.length; i++) {
      if (stats[i] == '-'
          && stats[i + 3] == '-'
          && (stats[i - 5] == '-'
              || stats[i - 4] == '0'
              || (stats[i - 4] == '1' && stats[i - 3] < '9'))
          && (stats[i - 5] == '"' || stats[i - 6 < 0 ? 0 : i - 6] == '"')) {
        return true;
      }
    }
    return false;
  }
}
