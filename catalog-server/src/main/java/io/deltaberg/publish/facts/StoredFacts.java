package io.deltaberg.publish.facts;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.parquet.FileFacts;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * The facts of one data file, and what tells which file that is.
 *
 * @param stamp differs for a file that takes another's name
 * @param statsHash of the log's statistics when the file was read
 * @param scans what was learnt by reading columns
 */
public record StoredFacts(
    long pathHash, long stamp, int statsHash, FileFacts facts, Map<String, Long> scans) {

  public static StoredFacts of(
      String tableId, AddFile file, FileFacts facts, Map<String, Long> scans) {
    return new StoredFacts(
        hashOf(file.path()), stampOf(tableId, file), statsHashOf(file), facts, scans);
  }

  public static long hashOf(String path) {
    return Hashing.farmHashFingerprint64().hashBytes(path.getBytes(UTF_8)).asLong();
  }

  /**
   * @param tableId Delta's, which a table that is made anew in the same place does not share
   */
  public boolean describes(String tableId, AddFile file) {
    return stamp == stampOf(tableId, file) && pathHash == hashOf(file.path());
  }

  /** Whether the log says of the file just what it said when the file was read. */
  public boolean wasReadFor(AddFile file) {
    return statsHash == statsHashOf(file);
  }

  private static long stampOf(String tableId, AddFile file) {
    byte[] id = tableId.getBytes(UTF_8);
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES + id.length);
    bytes.putLong(file.size()).putLong(file.modifiedMillis()).put(id);
    return Hashing.farmHashFingerprint64().hashBytes(bytes.array()).asLong();
  }

  private static int statsHashOf(AddFile file) {
    return Hashing.farmHashFingerprint64().hashBytes(file.stats().get()).asInt();
  }
}
