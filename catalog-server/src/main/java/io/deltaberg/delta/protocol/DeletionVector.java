package io.deltaberg.delta.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.delta.kernel.internal.deletionvectors.DeletionVectorStoredBitmap;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.table.Digests;
import io.deltaberg.table.UnservableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Where to find the deleted rows of one data file.
 *
 * @param id a digest of what the protocol calls the vector's unique id
 * @param source the location of the vector's file or, if it is inline, the bitmap in Z85
 */
public record DeletionVector(
    String id, boolean inline, String source, int offset, int size, long cardinality) {

  /** Null for an absent vector, and for one that deletes nothing. */
  public static @Nullable DeletionVector parse(JsonNode json, LogPaths paths) {
    if (isAbsent(json) || isEmpty(json)) {
      return null;
    }
    String type = json.path("storageType").asText();
    String text = json.path("pathOrInlineDv").asText();
    // A vector's file begins with a version byte.
    int offset = json.path("offset").asInt(1);
    String source =
        switch (type) {
          case "i" -> text;
          case "p" -> paths.location(paths.decode(text));
          case "u" -> paths.location(paths.normalize(relativePath(text)));
          default ->
              throw UnservableException.brokenLog(
                  "a deletion vector has the unknown storage type '%s'".formatted(type));
        };
    return new DeletionVector(
        Digests.of(type + text + "@" + offset),
        type.equals("i"),
        source,
        offset,
        json.path("sizeInBytes").asInt(),
        json.path("cardinality").asLong(-1));
  }

  /** Adds to a file's spelling what Delta tells vectors apart by, and their ids here do not. */
  public static Spelling spelling(JsonNode json, Spelling ofPath) {
    boolean inline = json.path("storageType").asText().equals("i");
    return !isAbsent(json) && (isEmpty(json) || inline == json.hasNonNull("offset"))
        ? ofPath.with(
            json.path("storageType").asText("")
                + json.path("pathOrInlineDv").asText("")
                + json.path("offset").asText(""))
        : ofPath;
  }

  private static boolean isEmpty(JsonNode json) {
    return json.path("cardinality").asLong(-1) == 0;
  }

  private static boolean isAbsent(JsonNode json) {
    return !json.hasNonNull("storageType")
        && !json.hasNonNull("pathOrInlineDv")
        && json.path("cardinality").asLong() == 0;
  }

  private static String relativePath(String prefixAndUuid) {
    int split = prefixAndUuid.length() - Base85Codec.ENCODED_UUID_LENGTH;
    try {
      String name =
          "deletion_vector_" + Base85Codec.decodeUUID(prefixAndUuid.substring(split)) + ".bin";
      return split == 0 ? name : prefixAndUuid.substring(0, split) + "/" + name;
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw UnservableException.brokenLog("a deletion vector's name is malformed", e);
    }
  }

  /** Where the vector ends in its file: it lies between its length and its checksum. */
  long end() {
    return offset + 8L + size;
  }

  /**
   * @param frame what its file holds from its offset to its end; not used if it is inline
   */
  long[] positions(Supplier<ByteBuffer> frame) {
    try {
      long[] positions = decode(inline ? source : Base85Codec.encodeBytes(readBitmap(frame)));
      if (positions.length != cardinality) {
        throw new IOException("it holds %d rows, not %d".formatted(positions.length, cardinality));
      }
      return positions;
    } catch (MissingFileException e) {
      throw unreadable("its file is missing", e);
    } catch (IOException e) {
      throw unreadable(requireNonNullElse(e.getMessage(), "it is damaged"), e);
    }
  }

  /** Kernel decodes both of Delta's bitmap formats, and needs no file system for inline ones. */
  private long[] decode(String z85) throws IOException {
    var descriptor = new DeletionVectorDescriptor("i", z85, Optional.empty(), size, cardinality);
    try {
      return new DeletionVectorStoredBitmap(descriptor, Optional.empty()).load(null).toArray();
    } catch (RuntimeException damaged) {
      throw new IOException(damaged.getMessage(), damaged);
    }
  }

  private byte[] readBitmap(Supplier<ByteBuffer> frame) throws IOException {
    if (size < 0 || offset < 0) {
      throw new IOException("its size or offset is negative");
    }
    ByteBuffer framed = frame.get();
    if (framed.remaining() != size + 8L || framed.getInt() != size) {
      throw new IOException("its length is not the one in the log");
    }
    byte[] bitmap = new byte[size];
    framed.get(bitmap);
    CRC32 checksum = new CRC32();
    checksum.update(bitmap);
    if ((int) checksum.getValue() != framed.getInt()) {
      throw new IOException("its checksum is wrong");
    }
    return bitmap;
  }

  public UnservableException unreadable(String why, @Nullable Throwable cause) {
    return new UnservableException(
        "the deletion vector %s cannot be read: %s".formatted(inline ? "in its log" : source, why),
        "Restore the file from a backup, or RESTORE the table to a version that does not need it",
        0,
        cause);
  }
}
