package io.deltaberg.translate.values;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.apache.iceberg.Metrics;

class MetricsCodecTest {
  @Property(seed = "1", tries = 200)
  void decodingGivesWhatWasEncoded(
      @ForAll long rows,
      @ForAll @Size(max = 20) Map<Integer, Long> nulls,
      @ForAll @Size(max = 20) Map<Integer, byte[]> lower,
      @ForAll @Size(max = 20) Map<Integer, byte[]> upper) {
    Metrics metrics =
        new Metrics(
            rows,
            null,
            Maps.transformValues(nulls, count -> rows),
            nulls,
            null,
            Maps.transformValues(lower, ByteBuffer::wrap),
            Maps.transformValues(upper, ByteBuffer::wrap));

    Metrics decoded = MetricsCodec.decode(MetricsCodec.encode(metrics));

    assertThat(decoded.recordCount()).isEqualTo(rows);
    assertThat(decoded.valueCounts()).isEqualTo(metrics.valueCounts());
    assertThat(decoded.nullValueCounts()).isEqualTo(nulls);
    assertThat(decoded.lowerBounds()).isEqualTo(metrics.lowerBounds());
    assertThat(decoded.upperBounds()).isEqualTo(metrics.upperBounds());
  }

  @Example
  void absentMetricsStayAbsent() {
    assertThat(MetricsCodec.decode(MetricsCodec.encode(Statistics.none(7))))
        .usingRecursiveComparison()
        .isEqualTo(Statistics.none(7));
  }
}
