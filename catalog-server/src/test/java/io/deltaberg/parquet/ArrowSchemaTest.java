package io.deltaberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class ArrowSchemaTest {
  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "/arrow-schemas.csv")
  void namesTheTypesThatPyIcebergRejects(String name, String unusual, String base64) {
    assertThat(ArrowSchema.unusualType(UTF_8.encode(base64))).as(name).isEqualTo(unusual);
  }

  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "/arrow-schemas.csv")
  void damageNeverThrows(String name, String unusual, String base64) {
    Random random = new Random(1);
    Set<String> answers = new HashSet<>();
    for (int i = 0; i < 500; i++) {
      byte[] bytes = Base64.getDecoder().decode(base64);
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      answers.add(ArrowSchema.unusualType(ByteBuffer.wrap(Base64.getEncoder().encode(bytes))));
    }

    assertThat(answers).as(name).contains(unusual, "damaged");
  }
}
