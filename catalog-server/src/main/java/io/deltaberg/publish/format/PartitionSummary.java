package io.deltaberg.publish.format;

import java.util.Comparator;
import org.apache.iceberg.GenericPartitionFieldSummary;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.NaNUtil;
import org.jspecify.annotations.Nullable;

/** The range of one partition field in a manifest, by which readers pass over the manifest. */
final class PartitionSummary {
  private final Type type;
  private final Comparator<Object> order;
  private boolean hasNull;
  private boolean hasNan;
  private @Nullable Object least;
  private @Nullable Object greatest;

  PartitionSummary(Type type) {
    this.type = type;
    this.order = Comparators.forType(type.asPrimitiveType());
  }

  void add(@Nullable Object value) {
    if (value == null) {
      hasNull = true;
    } else if (NaNUtil.isNaN(value)) {
      hasNan = true;
    } else {
      least = least == null || order.compare(value, least) < 0 ? value : least;
      greatest = greatest == null || order.compare(value, greatest) > 0 ? value : greatest;
    }
  }

  ManifestFile.PartitionFieldSummary finish() {
    return new GenericPartitionFieldSummary(
        hasNull,
        hasNan,
        Conversions.toByteBuffer(type, least),
        Conversions.toByteBuffer(type, greatest));
  }
}
