package io.deltaberg.delta.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.deltaberg.delta.protocol.LogJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The totals that a writer left in {@code <version>.crc}. Delta's readers never let them overrule
 * the log, and writers keep them by running sums that can drift, so a difference is reported and
 * refuses nothing.
 *
 * @param fields the top-level numbers and texts of the file
 */
public record VersionChecksum(Map<String, String> fields) {
  /** The totals come first. The rest can list every file of the table. */
  static final int HEAD_BYTES = 16 << 10;

  /** Takes what can be read before the text ends or turns out to be damaged. */
  static VersionChecksum parse(byte[] head) {
    Map<String, String> fields = new HashMap<>();
    try (JsonParser json = LogJson.MAPPER.createParser(head)) {
      json.nextToken();
      for (String name = json.nextFieldName(); name != null; ) {
        JsonToken value = json.nextToken();
        String text = json.getText();
        // A number is known to be whole only once something has followed it.
        String next = json.skipChildren().nextFieldName();
        if (value == JsonToken.VALUE_NUMBER_INT || value == JsonToken.VALUE_STRING) {
          fields.put(name, text);
        }
        name = next;
      }
    } catch (IOException cutOrDamaged) {
      return new VersionChecksum(fields);
    }
    return new VersionChecksum(fields);
  }

  /** False if it is left over from another commit that once had this version. */
  boolean mayDescribe(CommitInfo commit) {
    return commit.txnId().isEmpty()
        || fields.getOrDefault("txnId", commit.txnId()).equals(commit.txnId());
  }

  /** How a table's totals differ from these, if they do. A negative total is not compared. */
  public Optional<String> difference(long files, long bytes, long deletedRows) {
    List<String> differences = new ArrayList<>();
    compare("numFiles", files, differences);
    compare("tableSizeBytes", bytes, differences);
    compare("numDeletedRecordsOpt", deletedRows, differences);
    return differences.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", differences));
  }

  private void compare(String field, long found, List<String> differences) {
    String claimed = fields.get(field);
    if (claimed != null && found >= 0 && !claimed.equals(Long.toString(found))) {
      differences.add(
          "%s is %d, and the checksum file says %.20s"
              .formatted(field, found, claimed.replaceAll("\\D", "?")));
    }
  }
}
