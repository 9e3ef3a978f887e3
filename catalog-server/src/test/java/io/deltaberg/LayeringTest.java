package io.deltaberg;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LayeringTest {
  /** From the top down. A package may import only those after it. */
  private static final List<String> LAYERS =
      List.of(
          "cli",
          "cli.report",
          "server",
          "demo",
          "api.admin",
          "api.iceberg",
          "http",
          "refresh",
          "overlay",
          "catalog",
          "directory.wiring",
          "directory.folder",
          "directory.unity",
          "directory.glue",
          "directory.hive",
          "directory.metastore",
          "directory",
          "publish",
          "publish.cleanup",
          "publish.write",
          "publish.plan",
          "publish.facts",
          "publish.format",
          "datafile",
          "translate.values",
          "translate.schema",
          "delta.log",
          "delta.protocol",
          "table",
          "delta.commits",
          "parquet",
          "concurrent",
          "storage.wiring",
          "storage.local",
          "storage.s3",
          "storage.azure",
          "storage.gcs",
          "storage",
          "network",
          "config",
          "readers",
          "auth",
          "auth.vending",
          "config.error");

  private static JavaClasses product;

  @BeforeAll
  static void importClasses() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    product =
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.deltaberg");
  }

  private static String[] packages(List<String> layers) {
    return layers.stream().map(name -> "io.deltaberg." + name).toArray(String[]::new);
  }

  @Test
  void everyPackageIsInALayer() {
    classes().should().resideInAnyPackage(packages(LAYERS)).check(product);
  }

  @Test
  void importsPointDown() {
    for (int layer = 1; layer < LAYERS.size(); layer++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(LAYERS.subList(layer, LAYERS.size())))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(LAYERS.subList(layer - 1, layer)))
          .check(product);
    }
  }

  @Test
  void everyPackageSaysItsJob() {
    assertThat(LAYERS)
        .filteredOn(name -> !name.startsWith("auth") && !name.equals("config.error"))
        .allSatisfy(
            name ->
                assertThat(
                        Path.of(
                            "src/main/java/io/deltaberg",
                            name.replace('.', '/'),
                            "package-info.java"))
                    .exists());
  }

  @Test
  void noClassNameIsUsedTwice() {
    assertThat(product.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .doesNotHaveDuplicates();
  }

  @Test
  void onlyTheDeltaPackagesAndTheDemoKnowDeltaKernel() {
    confine("io.delta..", "io.deltaberg.delta..", "io.deltaberg.demo..");
  }

  @Test
  void onlyTheRoutesKnowTheHttpServer() {
    confine("org.eclipse.jetty..", "io.deltaberg.http..", "io.deltaberg.api..");
  }

  private static void confine(String library, String... users) {
    noClasses()
        .that()
        .resideOutsideOfPackages(users)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(product);
  }
}
