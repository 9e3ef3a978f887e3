package io.deltaberg.conformance.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the launcher in a tiny checkout. Scripts stand in for Maven and Java there, because a real
 * build cannot run inside the build.
 */
class LauncherIT {
  private static final String BUILD =
      """
      echo "$*" >>builds
      sleep 0.3
      mkdir -p catalog-server/target/deltaberg/lib
      touch catalog-server/target/deltaberg/lib/deltaberg.jar
      """;

  @TempDir Path home;
  private Path checkout;
  private Path source;

  @BeforeEach
  void makeCheckout() throws IOException {
    checkout = home.toRealPath().resolve("my checkout");
    script(
        checkout.resolve("bin/deltaberg"),
        Files.readString(Programs.ROOT.resolve("bin/deltaberg")));
    write(checkout.resolve("pom.xml"), "");
    write(checkout.resolve("catalog-server/pom.xml"), "");
    write(checkout.resolve("catalog-server/src/assembly/folder.xml"), "");
    source = write(checkout.resolve("catalog-server/src/main/A.java"), "");
    script(home.resolve("tools/mvn"), BUILD);
    script(home.resolve("my jdk/bin/java"), "printf '%s\\n' \"$@\"");
  }

  private static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private static void script(Path file, String body) throws IOException {
    assertThat(write(file, "#!/bin/sh\n" + body).toFile().setExecutable(true)).isTrue();
  }

  private Run launch(String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(checkout.resolve("bin/deltaberg").toString());
    builder.command().addAll(List.of(arguments));
    builder.environment().put("PATH", home.resolve("tools") + ":" + System.getenv("PATH"));
    builder.environment().put("JAVA_HOME", home.resolve("my jdk").toString());
    builder.environment().put("JAVA_OPTS", "-Xmx1g  *");
    return Run.of(builder.directory(home.toFile()));
  }

  private List<String> builds() throws IOException {
    return Files.readAllLines(checkout.resolve("builds"));
  }

  @Test
  void passesOptionsAndArgumentsOnUnchanged() {
    String jar = checkout.resolve("catalog-server/target/deltaberg/lib/deltaberg.jar").toString();

    assertThat(launch("serve", "a  b", "", "*").out().lines())
        .endsWith("-Xmx1g", "*", "-jar", jar, "serve", "a  b", "", "*");
  }

  @Test
  void buildsOnceForConcurrentRunsAndAgainOnlyAfterAChange() throws IOException {
    List<CompletableFuture<Run>> runs =
        Stream.generate(
                () -> CompletableFuture.supplyAsync(this::launch, r -> new Thread(r).start()))
            .limit(3)
            .toList();
    assertThat(runs).allMatch(run -> run.join().exit() == 0);
    assertThat(launch().err()).isEmpty();
    assertThat(builds()).singleElement().asString().contains("-Dquick", "-DskipTests");

    Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(3600)));
    launch();
    assertThat(builds()).hasSize(2);
  }

  @Test
  void aFailedBuildIsShownAndItsRemainsAreNotRun() throws IOException {
    script(home.resolve("tools/mvn"), BUILD + "echo 'cannot find symbol'; exit 1");

    for (Run run : List.of(launch(), launch())) {
      assertThat(run.exit()).isEqualTo(2);
      assertThat(run.err()).contains("cannot find symbol", "the build failed");
    }
  }

  @Test
  void theLockOfAKilledBuildIsBroken() throws IOException {
    Process dead = new ProcessBuilder("true").start().onExit().join();
    Path target = Files.createDirectory(checkout.resolve("catalog-server/target"));
    Files.createSymbolicLink(target.resolve("build.lock"), Path.of(Long.toString(dead.pid())));

    assertThat(launch().exit()).isZero();
  }

  @Test
  void saysWhenJavaIsMissing() throws IOException {
    Files.delete(home.resolve("my jdk/bin/java"));

    assertThat(launch().err().lines()).singleElement().asString().contains("JAVA_HOME");
  }

  @Test
  void theRealDistributionRunsThroughAChainOfLinks() throws IOException {
    Files.createSymbolicLink(home.resolve("tools/first"), ServerProcess.LAUNCHER);
    Path link = Files.createSymbolicLink(home.resolve("second"), Path.of("tools/first"));

    Run run = Run.of(new ProcessBuilder(link.toString(), "--version"));

    assertThat(run.out()).matches("deltaberg \\d+\\.\\d+\\.\\d+\\S*\n");
  }
}
