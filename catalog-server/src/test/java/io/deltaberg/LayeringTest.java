package io.deltaberg;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LayeringTest {
  /** From the top down. A package may import those on its own line and below. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("cli"),
          List.of("rest", "web"),
          List.of("refresh"),
          List.of("overlay", "catalog"),
          List.of("publish"),
          List.of("translate"),
          List.of("delta"),
          List.of("storage"),
          List.of("config"),
          List.of("auth"));

  private static JavaClasses product;

  @BeforeAll
  static void importClasses() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    product =
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.deltaberg");
  }

  private static String[] packages(List<List<String>> layers) {
    return layers.stream()
        .flatMap(List::stream)
        .map(name -> "io.deltaberg." + name + "..")
        .toArray(String[]::new);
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
  void packagesOfOneLayerDoNotImportEachOtherBothWays() {
    slices().matching("io.deltaberg.(*)..").should().beFreeOfCycles().check(product);
  }

  @Test
  void onlyTheDeltaPackageKnowsDeltaKernel() {
    confine("io.delta..", "io.deltaberg.delta..");
  }

  @Test
  void onlyTheRoutesKnowTheHttpServer() {
    confine("io.javalin..", "io.deltaberg.rest..", "io.deltaberg.web..");
    confine("org.eclipse.jetty..", "io.deltaberg.rest..", "io.deltaberg.web..");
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
