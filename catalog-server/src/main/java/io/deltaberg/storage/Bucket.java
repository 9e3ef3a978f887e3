package io.deltaberg.storage;

import io.deltaberg.auth.vending.TableCredential;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  /**
   * Empty if there is no such object; a range past its end has an empty body. The body may hold
   * only the first part of the range.
   */
  Optional<Body> get(String key, Range range) throws IOException;

  /** The most that {@link #get} downloads before it returns. */
  default int bytesFetchedAhead() {
    return 0;
  }

  /** What {@link #get} returns after a 416, which must not be taken for an empty file unchecked. */
  default Optional<Body> pastTheEnd(String key, Range range) throws IOException {
    Optional<Entry> object = head(key);
    ForeignReplyException.check(
        object.isEmpty() || object.get().size() <= range.offset(), "denies a range that exists");
    return object.map(entry -> Body.empty(entry.tag(), range.offset()));
  }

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

  /** See {@link Storage#readingWith}. The credential is one of this bucket's cloud. */
  Bucket readingWith(TableCredential credential);

  @Override
  void close();

  record Entry(String key, long size, long modifiedMillis, String tag) {
    public Entry {
      tag = tag.replace("\"", "");
    }
  }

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

  /**
   * The bytes of one reply.
   *
   * @param abort drops the connection; closing an HTTP body would download the rest
   * @param tag the version of the object, as in its {@link Entry}
   * @param end the offset in the object at which the stream ends, or {@link Download#UNKNOWN}
   * @param objectSize or {@link Download#UNKNOWN}
   */
  record Body(InputStream stream, Closeable abort, String tag, long end, long objectSize) {
    private static final Pattern CONTENT_RANGE =
        Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

    /** Checks by a reply's headers that it holds the range that was asked for. */
    public static Body of(
        Range asked,
        InputStream stream,
        Closeable abort,
        @Nullable String tag,
        @Nullable String contentRange,
        @Nullable Long contentLength)
        throws IOException {
      long start = 0;
      long end = contentLength == null ? Download.UNKNOWN : contentLength;
      long size = end;
      Matcher range = CONTENT_RANGE.matcher(String.valueOf(contentRange));
      if (range.matches()) {
        start = Long.parseLong(range.group(1));
        end = Long.parseLong(range.group(2)) + 1;
        size = Long.parseLong(range.group(3));
      }
      if (tag == null || start != asked.offset() || (end <= start && size > start)) {
        abort.close();
        throw new ForeignReplyException(
            tag == null ? "names no version of the file" : "holds another range of the file");
      }
      return new Body(stream, abort, tag.replace("\"", ""), end, size);
    }

    static Body empty(String tag, long offset) {
      return new Body(InputStream.nullInputStream(), () -> {}, tag, offset, offset);
    }

    void discard() {
      try (stream) {
        abort.close();
      } catch (IOException | RuntimeException ignored) {
        // A connection that cannot be closed cleanly is closed all the same.
      }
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
