package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do alike. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StorageContract {
  /** Enough for three parts of an upload. */
  static final int LARGE = (16 << 20) + 12_345;

  Storage storage;
  String root;

  /** A folder or bucket that tests may fill. */
  abstract String place();

  abstract Storage open(String root);

  @BeforeEach
  void openFreshRoot() {
    root = place() + "/" + UUID.randomUUID();
    storage = open(root);
  }

  @AfterEach
  void closeStorage() {
    storage.close();
  }

  @Test
  void describesAFileAlikeInAStatAListingAndAWalk() {
    long before = System.currentTimeMillis();
    assertThat(storage.create(at("t/a"), text("hello"))).isTrue();

    FileInfo stat = storage.stat(at("t/a")).orElseThrow();
    assertThat(stat.location()).isEqualTo(at("t/a"));
    assertThat(stat.size()).isEqualTo(5);
    assertThat(stat.modifiedMillis()).isBetween(before - 2000, System.currentTimeMillis() + 2000);
    for (List<FileInfo> found : List.of(storage.list(at("t"), null).files(), walk(root))) {
      assertThat(found)
          .usingRecursiveFieldByFieldElementComparatorIgnoringFields("modifiedMillis")
          .containsExactly(stat);
    }
  }

  @Test
  void createKeepsTheFirstFileAndPutReplacesIt() {
    assertThat(storage.create(at("a"), text("one"))).isTrue();
    String tag = storage.stat(at("a")).orElseThrow().tag();

    assertThat(storage.create(at("a"), text("two"))).isFalse();
    assertThat(storage.read(at("a"))).asString(UTF_8).isEqualTo("one");
    assertThat(storage.stat(at("a")).orElseThrow().tag()).isEqualTo(tag);

    storage.put(at("a"), text("two"));
    assertThat(storage.read(at("a"))).asString(UTF_8).isEqualTo("two");
    assertThat(storage.stat(at("a")).orElseThrow().tag()).isNotEqualTo(tag);
    assertThat(walk(root)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {500_000, 6 << 20})
  void aCreateThatLosesSaysSoAtAnySize(int length) {
    storage.put(at("a"), text("first"));

    assertThat(storage.create(at("a"), Content.of(new byte[length]))).isFalse();
    assertThat(storage.read(at("a"))).asString(UTF_8).isEqualTo("first");
  }

  @Test
  void exactlyOneOfManyRacingCreatesWins() {
    for (int round = 0; round < 10; round++) {
      String location = at("race/" + round);
      List<Boolean> won = Concurrently.map(8, i -> storage.create(location, text("writer " + i)));

      assertThat(won).containsOnlyOnce(true);
      assertThat(storage.read(location)).asString(UTF_8).isEqualTo("writer " + won.indexOf(true));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0, -1, 0123456789",
    "0, 10, 0123456789",
    "0, 1, 0",
    "3, 4, 3456",
    "3, -1, 3456789",
    "8, 100, 89",
    "8, 9223372036854775807, 89",
    "4, 0, ''",
    "10, 5, ''",
    "10, -1, ''",
    "99, 5, ''"
  })
  void readsARange(long offset, long length, String expected) {
    storage.put(at("digits"), text("0123456789"));

    assertThat(storage.read(at("digits"), offset, length)).asString(UTF_8).isEqualTo(expected);
  }

  @Test
  void storesAnEmptyFile() {
    assertThat(storage.create(at("empty"), text(""))).isTrue();

    assertThat(storage.stat(at("empty")).orElseThrow().size()).isZero();
    assertThat(storage.read(at("empty"))).isEmpty();
    assertThat(storage.read(at("empty"), 0, 8)).isEmpty();
    assertThat(storage.list(root, null).files()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a b",
        "a+b",
        "a%20b",
        "100%",
        "a%2Fb",
        "x=1&y=2",
        "q?#",
        "it's \"so\"",
        "*$",
        "${x}",
        "<&>",
        "a:b;c,@",
        "[{^`|}]",
        "~",
        "é日本😀",
        " padded ",
        ".hidden",
        "a..b"
      })
  void takesNamesAsPlainText(String name) {
    String location = at(name + "/" + name);
    assertThat(storage.create(location, text(name))).isTrue();

    assertThat(storage.read(location)).asString(UTF_8).isEqualTo(name);
    assertThat(storage.stat(location)).isPresent();
    assertThat(storage.isFolder(at(name))).isTrue();
    assertThat(storage.list(root, null).folders()).containsExactly(name);
    assertThat(storage.list(at(name), null).files()).map(FileInfo::name).containsExactly(name);
    assertThat(storage.list(at(name), name).files()).isEmpty();
    storage.delete(location);
    assertThat(storage.stat(location)).isEmpty();
  }

  @Test
  void findsNothingWhereNothingCanBe() {
    storage.put(at("t/file"), text("x"));

    for (String name :
        List.of(
            "absent", "t/fil", "t/file/below", "n".repeat(300), "n/".repeat(3000) + "n", "a\0b")) {
      assertThat(storage.stat(at(name))).as(name).isEmpty();
      assertThat(storage.isFolder(at(name))).as(name).isFalse();
      assertThat(storage.list(at(name), null)).isEqualTo(new Storage.Listing(List.of(), List.of()));
      assertThat(walk(at(name))).isEmpty();
      assertThatThrownBy(() -> storage.read(at(name))).isInstanceOf(MissingFileException.class);
      assertThatThrownBy(() -> storage.read(at(name), 0, 0))
          .isInstanceOf(MissingFileException.class);
      storage.delete(at(name));
    }
    assertThat(storage.stat(at("t/file"))).isPresent();
  }

  @Test
  void tellsFilesFromFolders() {
    storage.put(at("t/file"), text("x"));

    assertThat(storage.isFolder(root)).isTrue();
    assertThat(storage.isFolder(at("t"))).isTrue();
    assertThat(storage.stat(at("t"))).isEmpty();
    assertThatThrownBy(() -> storage.read(at("t"))).isInstanceOf(MissingFileException.class);
    assertThat(storage.isFolder(at("t/file"))).isFalse();
    assertThat(storage.list(at("t/file"), null).files()).isEmpty();
  }

  @Test
  void listsDirectChildrenInNameOrderFromAnyStart() {
    for (String name :
        List.of("t/b", "t/a-b/x", "t/a/x/y", "t/a/z", "t/c/x", "t/A", "t/d", "t10/x")) {
      storage.put(at(name), text("x"));
    }

    assertThat(names(storage.list(at("t"), null))).isEqualTo("[A, b, d] [a, a-b, c]");
    assertThat(names(storage.list(at("t"), "a"))).isEqualTo("[b, d] [a-b, c]");
    assertThat(names(storage.list(at("t"), "a-"))).isEqualTo("[b, d] [a-b, c]");
    assertThat(names(storage.list(at("t"), "b"))).isEqualTo("[d] [c]");
    assertThat(names(storage.list(at("t"), "z"))).isEqualTo("[] []");
    assertThat(walk(at("t"))).hasSize(7);
  }

  @Test
  void listsMoreThanOnePage() {
    List<String> names = IntStream.range(0, 1010).mapToObj("%05d"::formatted).toList();
    List<String> folders = List.of("00500x", "01005x");
    Concurrently.map(names.size(), i -> storage.create(at(names.get(i)), text("x")));
    folders.forEach(name -> storage.put(at(name + "/x"), text("x")));

    Storage.Listing all = storage.list(root, null);
    assertThat(all.files()).map(FileInfo::name).isEqualTo(names);
    assertThat(all.folders()).isEqualTo(folders);
    assertThat(storage.list(root, "00002").files()).hasSize(1007);
    assertThat(walk(root)).hasSize(1012);
  }

  @Test
  void aFolderGoesWithItsLastFile() {
    storage.put(at("t/ours/metadata/a"), text("x"));
    storage.put(at("t/theirs"), text("x"));

    storage.walk(at("t/ours"), file -> storage.delete(file.location()));

    assertThat(names(storage.list(at("t"), null))).isEqualTo("[theirs] []");
  }

  @Test
  void movesALargeFileInParts() {
    byte[] bytes = random(LARGE);

    assertThat(storage.create(at("large"), Content.of(bytes))).isTrue();
    assertThat(storage.create(at("large"), Content.of(new byte[LARGE]))).isFalse();
    storage.put(
        at("copy"), new Content(16 << 20, () -> storage.open(at("large"), 12_345, Storage.TO_END)));

    assertThat(Arrays.mismatch(storage.read(at("large")), bytes)).isEqualTo(-1);
    assertThat(Arrays.mismatch(storage.read(at("copy")), Arrays.copyOfRange(bytes, 12_345, LARGE)))
        .isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, (8 << 20) + 100})
  void passesOnTheFailureOfASourceAndStoresNothing(int length) {
    StorageException vacuumed = new MissingFileException("source");
    InputStream failing =
        new InputStream() {
          @Override
          public int read() {
            throw vacuumed;
          }

          @Override
          public int read(byte[] buffer, int offset, int count) {
            throw vacuumed;
          }
        };
    Content content =
        new Content(
            length,
            () ->
                new SequenceInputStream(new ByteArrayInputStream(new byte[length - 10]), failing));

    assertThatThrownBy(() -> storage.create(at("t/a"), content)).isSameAs(vacuumed);
    assertThat(walk(root)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"10, 9", "10, 11", "0, 1", "8388700, 8388699", "8388700, 8388701"})
  void refusesContentOfAnotherLength(int declared, int actual) {
    Content content = new Content(declared, () -> new ByteArrayInputStream(new byte[actual]));

    assertThatThrownBy(() -> storage.put(at("a"), content))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("declared length");
    assertThat(walk(root)).isEmpty();
  }

  @Test
  void streamsThatAreClosedEarlyFreeTheirConnections() throws IOException {
    storage.put(at("a"), Content.of(random(70_000)));

    for (int i = 0; i < 140; i++) {
      try (InputStream in = storage.open(at("a"), 0, Storage.TO_END)) {
        assertThat(in.read()).isNotNegative();
      }
    }
  }

  @Test
  void reachesNothingOutsideItsRoot() {
    String neighbour = root + "0";
    try (Storage other = open(neighbour)) {
      other.put(neighbour + "/secret", text("x"));
      storage.put(at("t/a"), text("x"));
      String climbing = at("t/../..") + neighbour.substring(place().length());

      assertThatThrownBy(() -> storage.read(neighbour + "/secret"))
          .isInstanceOf(StorageDeniedException.class);
      assertThatThrownBy(() -> storage.put(neighbour + "/new", text("x")))
          .isInstanceOf(StorageDeniedException.class);
      assertThat(storage.stat(climbing + "/secret")).isEmpty();
      assertThat(storage.list(climbing, null).files()).isEmpty();
      assertThatThrownBy(() -> storage.read(climbing + "/secret"))
          .isInstanceOf(MissingFileException.class);
      assertThatThrownBy(() -> storage.put(climbing + "/new", text("x")))
          .isInstanceOf(StorageException.class);
      assertThat(other.list(neighbour, null).files()).map(FileInfo::name).containsExactly("secret");
    }
  }

  String at(String path) {
    return root + "/" + path;
  }

  List<FileInfo> walk(String folder) {
    List<FileInfo> files = new ArrayList<>();
    storage.walk(folder, files::add);
    return files;
  }

  static String names(Storage.Listing listing) {
    return listing.files().stream().map(FileInfo::name).toList() + " " + listing.folders();
  }

  static Content text(String text) {
    return Content.of(text.getBytes(UTF_8));
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
