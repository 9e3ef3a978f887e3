package io.deltaberg.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One bucket or container, as its cloud's SDK offers it. Methods retry transient faults and then
 * throw the SDK's own exceptions. A missing bucket is a fault, not an empty one.
 */
public interface Bucket extends AutoCloseable {
  /** The publisher overlaps many calls, and every warm load makes two. */
  int CONNECTIONS = 512;

  int ATTEMPTS = 4;

  Optional<Entry> head(String key) throws IOException;

  /** Empty if there is no such object; a range past its end has an empty body. */
  Optional<Body> get(String key, Range range) throws IOException;

  Page list(Query query, @Nullable String pageToken) throws IOException;

  /** Returns false if the mode forbade replacing an object. */
  boolean put(String key, byte[] bytes, WriteMode mode) throws IOException;

  /** As {@link #put}, holding one part in memory at a time. */
  boolean putInParts(String key, ContentStream content, long length, int partSize, WriteMode mode)
      throws IOException;

  void delete(String key) throws IOException;

  /** What the store answered, if the failure is an answer. */
  Optional<Refusal> refusal(Exception failure);

  /** Whether the store takes this key as it is, beyond the rules that all stores share. */
  default boolean allows(String key) {
    return true;
  }

  @Override
  void close();

  record Entry(String key, long size, long modifiedMillis, String tag) {}

  /**
   * @param length at least 1, or {@link Storage#TO_END}
   */
  record Range(long offset, long length) {
    public boolean isOpenEnded() {
      return length == Storage.TO_END || length > Long.MAX_VALUE - offset;
    }

    /** Null for the whole object, as an empty one satisfies no range. */
    public @Nullable String header() {
      if (isOpenEnded()) {
        return offset == 0 ? null : "bytes=" + offset + "-";
      }
      return "bytes=" + offset + "-" + (offset + length - 1);
    }
  }

  /** See {@link Download}. */
  record Body(InputStream stream, long length, Closeable abort) {
    public static Body empty() {
      return new Body(InputStream.nullInputStream(), 0, () -> {});
    }
  }

  enum Depth {
    CHILDREN,
    ALL
  }

  /**
   * @param skipTo a key up to which the store may skip, or the prefix itself for none
   */
  record Query(String prefix, Depth depth, String skipTo, int pageSize) {
    public @Nullable String delimiter() {
      return depth == Depth.CHILDREN ? "/" : null;
    }

    public @Nullable String start() {
      return skipTo.equals(prefix) ? null : skipTo;
    }
  }

  /**
   * @param prefixes the keys of folders, each ending in a slash
   */
  record Page(List<Entry> objects, List<String> prefixes, @Nullable String nextToken) {}

  record Refusal(int status, String code) {}
}
