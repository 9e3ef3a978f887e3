package io.deltaberg.server;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.config.InputFiles;
import io.deltaberg.config.Overrides;
import io.deltaberg.config.Settings;
import io.deltaberg.config.SettingsException;
import io.deltaberg.config.SettingsFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsWatcherTest {
  private static final String FIRST = "a".repeat(32);
  private static final String SECOND = "b".repeat(32);

  /** The token that each reload found, or its error. */
  private final List<String> reloads = new ArrayList<>();

  @TempDir private Path folder;
  private Path file;
  private SettingsWatcher watcher;

  /** The secret is laid out as Kubernetes mounts it. */
  @BeforeEach
  void watch() throws IOException {
    publishSecret("first", "\ufeff" + FIRST + "\r\n");
    Files.createSymbolicLink(folder.resolve("token"), Path.of("..data/token"));
    file = folder.resolve("settings.yaml");
    write("${file:" + folder.resolve("token") + "}");
    InputFiles files = new InputFiles();
    assertThat(token(read(files))).isEqualTo(FIRST);
    watcher = new SettingsWatcher(files, this::read, this::reload);
  }

  private void publishSecret(String version, String text) throws IOException {
    Files.writeString(Files.createDirectory(folder.resolve(version)).resolve("token"), text);
    Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of(version));
    Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }

  private void write(String token) throws IOException {
    Files.writeString(
        file,
        "{warehouses: {lake: {location: /data}}, auth: {clients: {c: {tokens: '%s'}}}}"
            .formatted(token));
  }

  private Settings read(InputFiles files) {
    return SettingsFile.read(file, Map.of(), Overrides.NONE, files);
  }

  private static String token(Settings settings) {
    return requireNonNull(requireNonNull(settings.auth()).clients().get("c")).tokens().get(0);
  }

  private boolean reload(Supplier<Settings> reader) {
    try {
      return reloads.add(token(reader.get()));
    } catch (SettingsException e) {
      reloads.add(String.valueOf(e.getMessage()).replace(folder + "/", ""));
      return false;
    }
  }

  private void poll(int times) {
    IntStream.range(0, times).forEach(unused -> watcher.poll());
  }

  @Test
  void reloadsOnceWhenASecretsLinkIsTurned() throws IOException {
    poll(3);
    publishSecret("second", SECOND);
    poll(5);

    assertThat(reloads).containsExactly(SECOND);
  }

  @Test
  void leavesAFileAloneWhileItIsBeingWritten() throws IOException {
    write("c".repeat(32));
    poll(1);
    write(SECOND);
    poll(1);
    assertThat(reloads).isEmpty();

    poll(1);
    assertThat(reloads).containsExactly(SECOND);
  }

  @Test
  void watchesASecretThatIsYetToCome() throws IOException {
    write("${file:" + folder.resolve("later") + "}");
    poll(5);
    Files.writeString(folder.resolve("later"), "\n");
    poll(5);
    Files.writeString(folder.resolve("later"), SECOND);
    poll(5);

    assertThat(reloads)
        .containsExactly(
            "settings.yaml, line 1: later: no such file",
            "settings.yaml, line 1: later: the file is empty",
            SECOND);
  }

  @Test
  void triesAFailedReloadAgainAndReloadsAtOnceWhenTold() throws IOException {
    Files.delete(file);
    poll(2 + SettingsWatcher.POLLS_BETWEEN_RETRIES);
    write(SECOND);
    watcher.reloadNow();
    poll(3);

    assertThat(reloads)
        .containsExactly("settings.yaml: no such file", "settings.yaml: no such file", SECOND);
  }
}
