package io.deltaberg.conformance;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Ends a build with the tests that were skipped and how to get what they need. It runs inside
 * Maven, and prints as Maven exits, because no build phase comes after Maven's own summary.
 */
public final class SkipSummary {
  private SkipSummary() {}

  /** Takes the folder that {@link SkipRecorder} writes. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    long buildStart = ManagementFactory.getRuntimeMXBean().getStartTime();
    for (Path record : records(folder)) {
      if (Files.getLastModifiedTime(record).toMillis() < buildStart) {
        Files.delete(record);
      }
    }
    Runtime.getRuntime().addShutdownHook(new Thread(() -> print(folder)));
  }

  private static void print(Path folder) {
    // For each remedy, the test classes that lack each thing.
    Map<String, Map<String, Set<String>>> skipped = new TreeMap<>();
    try {
      for (Path record : records(folder)) {
        for (String line : Files.readAllLines(record)) {
          String[] whatAndRemedy = line.split("\t", 2);
          skipped
              .computeIfAbsent(whatAndRemedy[1], remedy -> new TreeMap<>())
              .computeIfAbsent(whatAndRemedy[0], what -> new TreeSet<>())
              .add(record.getFileName().toString().replaceFirst(".*\\.", ""));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // Maven may have closed System.out by now.
    PrintStream out =
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
    skipped.forEach(
        (remedy, lacking) -> {
          out.printf("Some tests were skipped for want of these (%s):%n", remedy);
          lacking.forEach(
              (what, tests) -> out.printf("  %s: %s%n", what, String.join(", ", tests)));
        });
  }

  private static List<Path> records(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
