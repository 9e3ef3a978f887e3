package io.deltaberg.publish.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.publish.plan.FileRemovals;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;

class ManifestPackerTest {
  private static final PartitionSpec SPEC =
      PartitionSpec.builderFor(
              new Schema(Types.NestedField.optional(1, "p", Types.IntegerType.get())))
          .identity("p")
          .build();

  @Property(seed = "9", tries = 100)
  void keepsEveryEntryOnceAndTheLeavingOnesApart(
      @ForAll @IntRange(min = 65, max = 3000) int count,
      @ForAll @IntRange(min = 1, max = 300) int partitions) {
    List<Integer> entries = IntStream.range(0, count).boxed().toList();

    List<List<Integer>> manifests =
        ManifestPacker.pack(
            entries,
            200,
            SPEC,
            entry -> GenericRecord.create(SPEC.partitionType()).copy("p", entry % partitions),
            entry -> entry % 7 == 0 ? entry % 5 : FileRemovals.NEVER);

    assertThat(manifests.stream().flatMap(List::stream).sorted().toList()).isEqualTo(entries);
    assertThat(manifests)
        .allSatisfy(
            manifest -> {
              assertThat(manifest).hasSizeBetween(1, 200);
              assertThat(manifest.stream().map(entry -> entry % 7 == 0).distinct()).hasSize(1);
            });
  }
}
