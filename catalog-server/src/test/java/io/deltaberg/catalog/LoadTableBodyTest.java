package io.deltaberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class LoadTableBodyTest {
  private static final byte[] METADATA = "{\"a\":1}".getBytes(UTF_8);

  private static byte[] gunzip(byte[] bytes) throws IOException {
    try (GZIPInputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return in.readAllBytes();
    }
  }

  @Example
  void isJsonWhateverTheLocationHolds() throws IOException {
    String location = "file:///a \"b\"\\ü/v1.metadata.json";
    LoadTableBody reply = new LoadTableBody(location, METADATA, "all");

    JsonNode json =
        new ObjectMapper()
            .readTree(joined(reply.plain("\"config\":{\"k\":\"v\"}".getBytes(UTF_8))));

    assertThat(json.get("metadata-location").asText()).isEqualTo(location);
    assertThat(json.at("/metadata/a").asInt()).isEqualTo(1);
    assertThat(json.at("/config/k").asText()).isEqualTo("v");
  }

  @Example
  void etagsFollowTheContentAndTheVariant() {
    String etag = new LoadTableBody("v1", METADATA, "all").etag();

    assertThat(etag)
        .isEqualTo(new LoadTableBody("v1", METADATA.clone(), "all").etag())
        .isNotEqualTo(new LoadTableBody("v1", METADATA, "refs").etag())
        .isNotEqualTo(new LoadTableBody("v1", "{\"a\":2}".getBytes(UTF_8), "all").etag());
  }

  @Property(seed = "4", tries = 40)
  void gzipHoldsThePlainBytes(
      @ForAll @IntRange(max = 200_000) int metadataSize,
      @ForAll @IntRange(max = 200_000) int membersSize)
      throws IOException {
    byte[] members = new byte[membersSize];
    new Random(membersSize).nextBytes(members);
    LoadTableBody reply = new LoadTableBody("v1", "x".repeat(metadataSize).getBytes(UTF_8), "all");

    assertThat(gunzip(joined(reply.gzip(members)))).isEqualTo(joined(reply.plain(members)));
    assertThat(gunzip(reply.gzip())).isEqualTo(reply.plain());
  }

  private static byte[] joined(List<ByteBuffer> parts) {
    ByteBuffer all = ByteBuffer.allocate(parts.stream().mapToInt(ByteBuffer::remaining).sum());
    parts.forEach(all::put);
    return all.array();
  }
}
