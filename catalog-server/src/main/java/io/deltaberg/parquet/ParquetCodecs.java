package io.deltaberg.parquet;

import io.airlift.compress.Decompressor;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lzo.LzoDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.brotli.dec.BrotliInputStream;

/**
 * Decompresses every codec of the Parquet format. For three of them, Parquet's own factory names
 * classes that neither it nor Hadoop ships. Each open file needs an instance of its own.
 */
final class ParquetCodecs extends CodecFactory {
  ParquetCodecs() {
    super(ParquetFiles.CONFIGURATION, 0);
  }

  @Override
  protected BytesDecompressor createDecompressor(CompressionCodecName codec) {
    return switch (codec) {
      case LZ4 -> new PageDecompressor(hadoopBlocks(Lz4Decompressor::new));
      case LZO -> new PageDecompressor(hadoopBlocks(LzoDecompressor::new));
      case BROTLI -> new PageDecompressor(ParquetCodecs::brotli);
      case UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4_RAW -> super.createDecompressor(codec);
    };
  }

  private interface Codec {
    byte[] decompress(byte[] page, int size) throws IOException;
  }

  private static byte[] brotli(byte[] page, int size) throws IOException {
    try (InputStream plain = new BrotliInputStream(new ByteArrayInputStream(page))) {
      return plain.readNBytes(size);
    }
  }

  /**
   * Hadoop's framing: each block gives its plain length, and then the compressed chunks that make
   * it up, each after its own length.
   */
  private static Codec hadoopBlocks(Supplier<Decompressor> chunks) {
    return (page, size) -> {
      Decompressor decompressor = chunks.get();
      ByteBuffer input = ByteBuffer.wrap(page);
      byte[] plain = new byte[size];
      for (int done = 0; done < size; ) {
        int blockEnd = done + input.getInt();
        while (done < blockEnd) {
          int length = input.getInt();
          done += decompressor.decompress(page, input.position(), length, plain, done, size - done);
          input.position(input.position() + length);
        }
      }
      return plain;
    };
  }

  @SuppressWarnings("deprecation") // The factory's own signatures still use this base class.
  private static final class PageDecompressor extends BytesDecompressor {
    private final Codec codec;

    PageDecompressor(Codec codec) {
      this.codec = codec;
    }

    @Override
    public BytesInput decompress(BytesInput page, int size) throws IOException {
      return BytesInput.from(decompress(page.toInputStream().readAllBytes(), size));
    }

    @Override
    public void decompress(ByteBuffer input, int length, ByteBuffer output, int size)
        throws IOException {
      byte[] page = new byte[length];
      input.get(page);
      output.put(decompress(page, size));
    }

    private byte[] decompress(byte[] page, int size) throws IOException {
      try {
        return codec.decompress(page, size);
      } catch (MalformedInputException | BufferUnderflowException | IllegalArgumentException e) {
        throw new IOException("A compressed page is damaged", e);
      }
    }

    @Override
    public void release() {}
  }
}
