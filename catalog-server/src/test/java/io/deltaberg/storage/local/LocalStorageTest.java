package io.deltaberg.storage.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.storage.Content;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.OpenSequence;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a disk has: links, permissions and real folders. The shared contract is elsewhere. */
final class LocalStorageTest {
  private static final Content X = Content.of("x".getBytes(UTF_8));

  @TempDir Path disk;
  private Path lake;
  private Path outside;
  private Storage storage;

  @BeforeEach
  void makeLake() throws IOException {
    lake = Files.createDirectory(disk.resolve("lake"));
    outside = Files.createDirectory(disk.resolve("lake-private"));
    Files.writeString(outside.resolve("secret"), "secret");
    storage = new LocalStorage(List.of("file://" + lake));
  }

  @Test
  void aLinkToAFolderOutsideLeadsNowhere() throws IOException {
    Files.createSymbolicLink(lake.resolve("t"), outside);

    assertThat(storage.isFolder(at("t"))).isFalse();
    assertThat(storage.list("file://" + lake, null).folders()).isEmpty();
    assertThat(storage.list(at("t"), null).files()).isEmpty();
    assertThat(walk(at("t"))).isEmpty();
    assertThat(storage.stat(at("t/secret"))).isEmpty();
    assertThatThrownBy(() -> storage.read(at("t/secret"))).isInstanceOf(MissingFileException.class);
    for (Runnable write :
        List.<Runnable>of(
            () -> storage.create(at("t/new/a"), X),
            () -> storage.put(at("t/secret"), X),
            () -> storage.put(at("absent/../../lake-private/secret"), X),
            () -> storage.put(at("absent/../t/secret"), X),
            () -> storage.delete(at("t/secret")))) {
      assertThatThrownBy(write::run).isInstanceOf(StorageDeniedException.class);
    }
    assertThat(outside.toFile().list()).containsExactly("secret");
    assertThat(outside.resolve("secret")).hasContent("secret");
  }

  @Test
  void aLinkToAFileOutsideIsListedButNeitherReadNorWrittenThrough() throws IOException {
    Files.createSymbolicLink(lake.resolve("1.json"), outside.resolve("secret"));

    assertThat(storage.list("file://" + lake, null).files())
        .containsExactly(storage.stat(at("1.json")).orElseThrow());
    assertThatThrownBy(() -> storage.read(at("1.json"))).isInstanceOf(StorageDeniedException.class);
    assertThat(storage.create(at("1.json"), X)).isFalse();
    storage.put(at("1.json"), X);
    assertThat(outside.resolve("secret")).hasContent("secret");
  }

  @Test
  void filesReadInARowObeyTheSameRules() throws Exception {
    for (String name : List.of("a", "b", "c")) {
      storage.put(at("t/" + name), Content.of(name.repeat(3).getBytes(UTF_8)));
      Files.writeString(outside.resolve(name), "secret");
    }
    Files.createSymbolicLink(lake.resolve("t/inward"), lake.resolve("t/a"));
    Files.createSymbolicLink(lake.resolve("t/outward"), outside.resolve("secret"));
    Files.createSymbolicLink(lake.resolve("t/folder"), outside);
    assertThat(new ProcessBuilder("mkfifo", lake.resolve("t/pipe").toString()).start().waitFor())
        .isZero();

    try (OpenSequence sequence = new OpenSequence()) {
      Function<String, String> read =
          name -> {
            byte[] bytes = new byte[8];
            return new String(bytes, 0, storage.fill(at("t/" + name), 1, bytes, sequence), UTF_8);
          };

      assertThat(Stream.of("a", "b", "inward", "c").map(read))
          .containsExactly("aa", "bb", "aa", "cc");
      assertThatThrownBy(() -> read.apply("outward")).isInstanceOf(StorageDeniedException.class);
      for (String name :
          List.of("pipe", "a/a", "a/b", "absent", "..", "", "folder/a", "folder/b", "folder/c")) {
        assertThatThrownBy(() -> read.apply(name), name).isInstanceOf(MissingFileException.class);
      }
      for (String name : List.of("pipe/a", "pipe/b")) {
        assertThatThrownBy(() -> read.apply(name), name).isInstanceOf(StorageException.class);
      }
      assertThat(read.apply("b")).isEqualTo("bb");
    }
  }

  @Test
  void aDanglingLinkCreatesNothingOutside() throws IOException {
    Files.createSymbolicLink(lake.resolve("t"), outside.resolve("new"));

    assertThatThrownBy(() -> storage.put(at("t/a"), X)).isInstanceOf(StorageException.class);
    assertThat(outside.resolve("new")).doesNotExist();
  }

  @Test
  void noticesAFolderThatBecomesALink() throws IOException {
    storage.put(at("t/secret"), X);
    assertThat(storage.stat(at("t/secret"))).isPresent();

    storage.delete(at("t/secret"));
    Files.createSymbolicLink(lake.resolve("t"), outside);

    assertThat(storage.stat(at("t/secret"))).isEmpty();
  }

  @Test
  void followsLinksInsideButNeverInAWalk() throws IOException {
    storage.put(at("t/data"), X);
    Files.createSymbolicLink(lake.resolve("alias"), lake.resolve("t"));

    assertThat(storage.read(at("alias/data"))).hasSize(1);
    assertThat(storage.list("file://" + lake, null).folders()).containsExactly("alias", "t");
    assertThat(walk("file://" + lake)).containsExactly(at("t/data"));
    assertThat(walk(at("alias"))).isEmpty();
  }

  @Test
  void leavesCircularLinksOutOfListings() throws IOException {
    Path a = Files.createDirectory(lake.resolve("a"));
    Path b = Files.createDirectory(lake.resolve("b"));
    Files.createSymbolicLink(a.resolve("up"), lake);
    Files.createSymbolicLink(a.resolve("self"), a.resolve("self"));
    Files.createSymbolicLink(a.resolve("to-b"), b);
    Files.createSymbolicLink(b.resolve("to-a"), a);

    assertThat(storage.list(at("a"), null).folders()).containsExactly("to-b");
    assertThat(storage.list(at("a/to-b"), null).folders()).isEmpty();
  }

  @Test
  void aRootMayBeALinkAndBePointedElsewhere() throws IOException {
    Path link = Files.createSymbolicLink(disk.resolve("link"), lake);
    String root = "file://" + link;
    storage = new LocalStorage(List.of(root));

    assertThat(storage.create(root + "/t/a", X)).isTrue();
    assertThat(walk(root)).containsExactly(root + "/t/a");
    storage.delete(root + "/t/a");
    assertThat(lake).isEmptyDirectory();

    Files.delete(link);
    Files.createSymbolicLink(link, outside);
    assertThat(storage.stat(root + "/secret")).isPresent();
  }

  @Test
  void writesSurviveTheRemovalOfEmptyFolders() {
    List<CompletableFuture<Void>> writers =
        IntStream.range(0, 4)
            .mapToObj(
                writer ->
                    CompletableFuture.runAsync(
                        () -> {
                          for (int i = 0; i < 100; i++) {
                            assertThat(storage.create(at("a/b/c/" + writer), X)).isTrue();
                            storage.delete(at("a/b/c/" + writer));
                          }
                        },
                        task -> new Thread(task).start()))
            .toList();

    writers.forEach(CompletableFuture::join);
    assertThat(lake).isEmptyDirectory();
  }

  @Test
  void deniedAccessAndAFullDiskAreErrorsThatLeaveNothing() throws Exception {
    storage.put(at("unreadable/a"), X);
    storage.put(at("read-only/a"), X);
    setMode("unreadable", "---------");
    setMode("read-only", "r-xr-xr-x");
    // A limit on the size of files fails a write midway, as a full disk does.
    List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -f 512; exec \"$@\"", "sh"));
    if (Files.isReadable(lake.resolve("unreadable"))) {
      // Permissions do not bind root until it gives up these capabilities.
      command.addAll(List.of("setpriv", "--bounding-set=-dac_override,-dac_read_search"));
    }
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Restricted.class.getName(), "file://" + lake));

    Process process = new ProcessBuilder(command).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    setMode("unreadable", "rwx------");
    setMode("read-only", "rwx------");

    assertThat(output)
        .isEqualTo(
            """
            stat: StorageDeniedException
            read: StorageDeniedException
            list: StorageDeniedException
            isFolder: StorageDeniedException
            walk: StorageDeniedException
            create: StorageDeniedException
            delete: StorageDeniedException
            fill: StorageException
            """);
    assertThat(walk("file://" + lake)).containsExactly(at("read-only/a"), at("unreadable/a"));
  }

  static final class Restricted {
    private Restricted() {}

    public static void main(String[] arguments) {
      String lake = arguments[0];
      Storage storage = new LocalStorage(List.of(lake));
      report("stat", () -> storage.stat(lake + "/unreadable/a"));
      report("read", () -> storage.read(lake + "/unreadable/a"));
      report("list", () -> storage.list(lake + "/unreadable", null));
      report("isFolder", () -> storage.isFolder(lake + "/unreadable/_delta_log"));
      report("walk", () -> storage.walk(lake, file -> {}));
      report("create", () -> storage.create(lake + "/read-only/new/a", X));
      report("delete", () -> storage.delete(lake + "/read-only/a"));
      report("fill", () -> storage.create(lake + "/large", Content.of(new byte[2 << 20])));
    }

    private static void report(String name, Runnable call) {
      try {
        call.run();
        System.out.println(name + ": done");
      } catch (StorageException e) {
        System.out.println(name + ": " + e.getClass().getSimpleName());
      }
    }
  }

  private void setMode(String folder, String mode) throws IOException {
    Files.setPosixFilePermissions(lake.resolve(folder), PosixFilePermissions.fromString(mode));
  }

  private String at(String path) {
    return "file://" + lake + "/" + path;
  }

  private List<String> walk(String folder) {
    List<String> locations = new ArrayList<>();
    storage.walk(folder, file -> locations.add(file.location()));
    return locations;
  }
}
