package io.deltaberg.conformance.kit;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs the whole of Iceberg's REST Compatibility Kit. */
final class Kit {
  /** Names the folder in which the kit asks for its views' locations. */
  static final String FOLDER = "kit.folder";

  private static final Map<String, String> FLAGS =
      Map.of("rck.requires-namespace-create", "true", "rck.overrides-requested-location", "true");

  /**
   * The outcome of a run.
   *
   * @param failures a stack trace for each; empty if there were none
   * @param skipped the methods that the kit itself chose not to run
   */
  record Result(long passed, String failures, SortedSet<String> skipped) {}

  private Kit() {}

  /** The kit takes its client's settings from the system properties, to which these are added. */
  static Result run(Map<String, String> settings) {
    Properties original = System.getProperties();
    Properties properties = new Properties();
    properties.putAll(FLAGS);
    properties.putAll(original);
    properties.putAll(settings);
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    Skips skips = new Skips();
    System.setProperties(properties);
    try {
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(selectClass("org.apache.iceberg.rest.RESTCompatibilityKitSuite"))
                  .configurationParameter("rck.local", "false")
                  .configurationParameter(
                      "junit.jupiter.tempdir.factory.default", Folders.class.getName())
                  .build(),
              listener,
              skips);
    } finally {
      System.setProperties(original);
    }
    TestExecutionSummary summary = listener.getSummary();
    StringWriter failures = new StringWriter();
    summary.printFailuresTo(new PrintWriter(failures), 12);
    System.out.printf(
        "REST Compatibility Kit: %d tests, %d passed, %d failed, %d skipped%n",
        summary.getTestsFoundCount(),
        summary.getTestsSucceededCount(),
        summary.getTestsFailedCount(),
        summary.getTestsSkippedCount() + summary.getTestsAbortedCount());
    return new Result(summary.getTestsSucceededCount(), failures.toString(), skips.methods);
  }

  static final class Folders implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
        throws IOException {
      String folder = System.getProperty(FOLDER, System.getProperty("java.io.tmpdir"));
      return Files.createTempDirectory(Path.of(folder), "kit");
    }
  }

  private static final class Skips implements TestExecutionListener {
    private final SortedSet<String> methods = new TreeSet<>();

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
      methods.add(((MethodSource) test.getSource().orElseThrow()).getMethodName());
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
      if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
        executionSkipped(test, "assumption");
      }
    }
  }
}
