package io.deltaberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.lz4.Lz4Codec;
import io.airlift.compress.lzo.LzoCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ParquetCodecsTest {
  /** Longer than one of Hadoop's blocks. */
  private static final byte[] PAGE = "delta ".repeat(100_000).getBytes(UTF_8);

  /** The page as the reference encoder writes it. No Java encoder is at hand. */
  private static final String BROTLI_PAGE = "5bbf2789df4855fb6b10b23236154617b7c501e83e12ec00";

  @ParameterizedTest
  @EnumSource
  void readsEveryCodec(CompressionCodecName codec) throws IOException {
    BytesInput compressed =
        switch (codec) {
          case LZ4 -> compress(new Lz4Codec());
          case LZO -> compress(new LzoCodec());
          case BROTLI -> BytesInput.from(HexFormat.of().parseHex(BROTLI_PAGE));
          default ->
              new CodecFactory(ParquetFiles.CONFIGURATION, PAGE.length)
                  .getCompressor(codec)
                  .compress(BytesInput.from(PAGE));
        };

    BytesInput plain =
        new ParquetCodecs().getDecompressor(codec).decompress(compressed, PAGE.length);

    assertThat(plain.toInputStream().readAllBytes()).isEqualTo(PAGE);
  }

  private static BytesInput compress(CompressionCodec codec) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = codec.createOutputStream(bytes)) {
      out.write(PAGE);
    }
    return BytesInput.from(bytes.toByteArray());
  }
}
