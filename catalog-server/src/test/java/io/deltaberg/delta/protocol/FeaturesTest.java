package io.deltaberg.delta.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.kernel.internal.tablefeatures.TableFeature;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FeaturesTest {
  private static void check(int version, List<String> reader, List<String> writer, String mode) {
    Features.check(
        new TableDefinition(
            new DeltaMetadata("t", "", "", List.of(), Map.of("delta.columnMapping.mode", mode)),
            new DeltaProtocol(version, reader, writer)));
  }

  /** Fails after an upgrade of Kernel until someone has decided what a new feature means here. */
  @Test
  void everyReaderFeatureOfKernelIsServedOrRefusedOnPurpose() {
    assertThat(TableFeatures.TABLE_FEATURES)
        .filteredOn(TableFeature::isReaderWriterFeature)
        .isNotEmpty()
        .allSatisfy(
            feature ->
                Features.checkKnown(
                    new DeltaProtocol(
                        feature.minReaderVersion(), List.of(feature.featureName()), List.of())));
  }

  @Test
  void whatIsUnknownToReadersIsRefusedByName() {
    assertThatThrownBy(() -> check(3, List.of("next"), List.of("next"), "none"))
        .hasMessageContaining("reader feature 'next'");
    assertThatThrownBy(() -> check(4, List.of(), List.of(), "none"))
        .hasMessageContaining("reader version 4");
    assertThatThrownBy(() -> check(2, List.of(), List.of(), "path"))
        .hasMessageContaining("mode 'path'");
  }

  @Test
  void featuresOfWritersNeverMatter() {
    assertThatCode(() -> check(1, List.of(), List.of("next"), "Name")).doesNotThrowAnyException();
  }
}
