package io.deltaberg.catalog;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Suppliers;
import com.google.common.primitives.Bytes;
import io.deltaberg.table.Digests;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;

/**
 * The body of a load-table reply. Callers must not change the arrays that it returns.
 *
 * <p>The <em>head</em>, {@code metadata-location} and {@code metadata}, is the same for every
 * caller and is compressed once. The <em>members</em> that follow it may differ by caller.
 */
public final class LoadTableBody {
  private static final byte[] NO_MEMBERS = "\"config\":{}".getBytes(UTF_8);
  private static final int ETAG_BYTES = 16;
  private static final int STORED_BLOCK_HEADER = 5;
  private static final int STORED_BLOCK_LIMIT = 0xFFFF;
  private static final int GZIP_TRAILER = 8;

  private final byte[] plain;
  private final int headLength;
  private final String etag;
  private final Supplier<Compressed> compressed = Suppliers.memoize(this::compress);

  private record Compressed(byte[] bytes, int headLength) {}

  /** The variant keeps ETags apart where two kinds of reply happen to hold the same bytes. */
  LoadTableBody(String metadataLocation, byte[] metadataJson, String variant) {
    byte[] start =
        ("{\"metadata-location\":" + TextNode.valueOf(metadataLocation) + ",\"metadata\":")
            .getBytes(UTF_8);
    byte[] tail = tail(NO_MEMBERS);
    headLength = start.length + metadataJson.length;
    plain =
        ByteBuffer.allocate(headLength + tail.length)
            .put(start)
            .put(metadataJson)
            .put(tail)
            .array();
    etag =
        "\"%s-%s\""
            .formatted(HexFormat.of().formatHex(Digests.sha256(plain), 0, ETAG_BYTES), variant);
  }

  /** Quoted, and the same on every replica. It does not depend on the members. */
  public String etag() {
    return etag;
  }

  /** The reply with an empty {@code config}. */
  public byte[] plain() {
    return plain;
  }

  /**
   * The reply with other members after {@code metadata}, in parts, so that all callers share one
   * head.
   *
   * @param members UTF-8 JSON without braces, such as {@code "config":{},"storage-credentials":[]}
   */
  public List<ByteBuffer> plain(byte[] members) {
    return List.of(ByteBuffer.wrap(plain, 0, headLength), ByteBuffer.wrap(tail(members)));
  }

  public byte[] gzip() {
    return compressed.get().bytes();
  }

  /** Like {@link #plain(byte[])}, at the cost of a checksum. */
  public List<ByteBuffer> gzip(byte[] members) {
    Compressed cached = compressed.get();
    return List.of(
        ByteBuffer.wrap(cached.bytes(), 0, cached.headLength()),
        ByteBuffer.wrap(gzipEnd(tail(members))));
  }

  private Compressed compress() {
    byte[] head = compressHead();
    return new Compressed(Bytes.concat(head, gzipEnd(tail(NO_MEMBERS))), head.length);
  }

  /** An unfinished gzip stream; the sync flush ends it on a byte boundary between two blocks. */
  private byte[] compressHead() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(bytes, 8192, /* syncFlush= */ true)) {
      gzip.write(plain, 0, headLength);
      gzip.flush();
      return bytes.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Ends the stream with the tail as stored blocks (RFC 1951, 3.2.4). A second gzip member would be
   * simpler, but some clients stop after the first. Secrets in the tail share no compression with
   * table text.
   */
  private byte[] gzipEnd(byte[] tail) {
    int blocks = (tail.length + STORED_BLOCK_LIMIT - 1) / STORED_BLOCK_LIMIT;
    ByteBuffer out =
        ByteBuffer.allocate(blocks * STORED_BLOCK_HEADER + tail.length + GZIP_TRAILER)
            .order(LITTLE_ENDIAN);
    for (int at = 0; at < tail.length; at += STORED_BLOCK_LIMIT) {
      int size = Math.min(STORED_BLOCK_LIMIT, tail.length - at);
      byte isLast = (byte) (at + size == tail.length ? 1 : 0);
      out.put(isLast).putShort((short) size).putShort((short) ~size).put(tail, at, size);
    }
    CRC32 crc = new CRC32();
    crc.update(plain, 0, headLength);
    crc.update(tail);
    return out.putInt((int) crc.getValue()).putInt(headLength + tail.length).array();
  }

  private static byte[] tail(byte[] members) {
    return ByteBuffer.allocate(members.length + 2)
        .put((byte) ',')
        .put(members)
        .put((byte) '}')
        .array();
  }
}
