package io.deltaberg.conformance;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Writes a file in {@code target/skipped} for each test class that {@link Programs} made skip.
 * {@link SkipSummary} reports them, and {@code .ci/run} runs them again with their programs.
 */
public final class SkipRecorder implements TestExecutionListener {
  private @Nullable TestPlan plan;

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    this.plan = plan;
  }

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (plan != null && result.getThrowable().orElse(null) instanceof Programs.Missing missing) {
      try {
        Path folder = Files.createDirectories(Programs.ROOT.resolve("target/skipped"));
        Files.writeString(
            folder.resolve(outermostClass(plan, test)),
            missing.getMessage() + "\n",
            CREATE,
            APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** The class that Maven selected, which may be a suite or hold nested classes. */
  private static String outermostClass(TestPlan plan, TestIdentifier test) {
    String outer = plan.getParent(test).map(parent -> outermostClass(plan, parent)).orElse("");
    TestSource source = test.getSource().orElse(null);
    return outer.isEmpty() && source instanceof ClassSource own ? own.getClassName() : outer;
  }
}
