package io.deltaberg.translate.values;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

class MetricsCodecTest {
  @Property(seed = "1", tries = 200)
  void decodingGivesWhatWasEncodedWithTheKnownCountsOnTop(
      @ForAll long rows,
      @ForAll @Size(max = 20) Map<@IntRange(max = 30) Integer, Long> nulls,
      @ForAll @Size(max = 5) Map<@IntRange(max = 30) Integer, Long> known,
      @ForAll @Size(max = 20) Map<Integer, byte[]> lower,
      @ForAll @Size(max = 20) Map<Integer, byte[]> upper) {
    FileMetrics metrics =
        new FileMetrics(new NullCounts(0), new ColumnBounds(0), new ColumnBounds(0));
    nulls.forEach(metrics.nulls()::add);
    lower.forEach((id, bound) -> metrics.lower().add(id, ByteBuffer.wrap(bound)));
    upper.forEach((id, bound) -> metrics.upper().add(id, ByteBuffer.wrap(bound)));
    Map<Integer, Long> all = new HashMap<>(nulls);
    all.putAll(known);

    FileMetrics decoded =
        MetricsCodec.decode(
            MetricsCodec.withNullCounts(MetricsCodec.encode(rows, metrics), rows, known));

    assertThat(decoded.nulls().size()).isEqualTo(all.size());
    assertThat(decoded.nulls().toMap()).isEqualTo(all);
    assertThat(decoded.lower().toMap()).isEqualTo(Maps.transformValues(lower, ByteBuffer::wrap));
    assertThat(decoded.upper().toMap()).isEqualTo(Maps.transformValues(upper, ByteBuffer::wrap));
  }

  @Property(seed = "2", tries = 200)
  void boundsHaveIcebergsBinaryForm(
      @ForAll int narrow,
      @ForAll long wide,
      @ForAll float single,
      @ForAll double real,
      @ForAll String text) {
    Map<Type, Object> values =
        Map.of(
            Types.IntegerType.get(), narrow,
            Types.DateType.get(), narrow,
            Types.LongType.get(), wide,
            Types.TimestampType.withZone(), wide,
            Types.FloatType.get(), single,
            Types.DoubleType.get(), real,
            Types.StringType.get(), text,
            Types.BooleanType.get(), narrow > 0,
            Types.DecimalType.of(20, 2), BigDecimal.valueOf(wide, 2));
    ColumnBounds bounds = new ColumnBounds(1);

    values.forEach(
        (type, value) -> {
          int id = bounds.size() + 1;
          bounds.add(id, type, value);
          assertThat(bounds.find(id))
              .as("%s", type)
              .isEqualTo(Conversions.toByteBuffer(type, value));
        });
  }
}
