package io.deltaberg.overlay;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.StringLength;
import org.apache.iceberg.catalog.TableIdentifier;

class OverlayFolderTest {
  private static final String ROOT = "s3://bucket/lake/_iceberg";
  private static final OverlayFolder FOLDER = new OverlayFolder(ROOT, null);

  @Property(seed = "1", tries = 2000)
  void honouredLocationIsAPlainFolderBelowTheRoot(@ForAll("segments") List<String> segments) {
    assertThat(FOLDER.tableFolder(ROOT + "/" + String.join("/", segments)).stream())
        .allMatch(folder -> folder.matches(ROOT + "(/(a|b\\.c|sales))+"));
  }

  @Property(seed = "1", tries = 300)
  void assignedFolderCanBeRegisteredAgain(
      @ForAll @StringLength(min = 1, max = 255) String namespace,
      @ForAll @StringLength(min = 1, max = 255) String name) {
    String folder = FOLDER.newFolder(TableIdentifier.of(namespace.replace('\0', ' '), name));

    assertThat(FOLDER.tableFolder(folder)).contains(folder);
  }

  @Provide
  Arbitrary<List<String>> segments() {
    return Arbitraries.of(
            "a",
            "b.c",
            "sales",
            "..",
            ".",
            "",
            "%2e%2e",
            "a.",
            "*",
            "a\\..",
            "_iceberg",
            "_delta_log")
        .list()
        .ofMaxSize(5);
  }
}
