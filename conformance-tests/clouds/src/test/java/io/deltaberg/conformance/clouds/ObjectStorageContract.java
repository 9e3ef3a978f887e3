package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.config.StorageSettings;
import io.deltaberg.conformance.clouds.Proxy.Fault;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.ObjectStorage;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The contract, and how a store across a network may fail. */
abstract class ObjectStorageContract<S extends Store> extends StorageContract {
  S store;

  abstract S start(Path folder) throws Exception;

  @BeforeAll
  void startStore(@TempDir Path folder) throws Exception {
    store = start(folder);
  }

  @AfterAll
  void stopStore() throws Exception {
    if (store != null) {
      store.close();
    }
  }

  @BeforeEach
  void clearFaults() {
    store.proxy().reset();
  }

  @Override
  String place() {
    return store.bucket("lake");
  }

  @Override
  Storage open(String root) {
    return store.open(root);
  }

  @Test
  void aStatAListingAndASmallReadOrWriteAreOneRequestEach() {
    storage.create(at("a"), text("x"));
    storage.stat(at("a"));
    storage.stat(at("b"));
    storage.read(at("a"));
    storage.list(root, null);
    storage.isFolder(root);

    assertThat(store.proxy().requests()).hasSize(6);
  }

  @Test
  void aWholeBucketCanBeARoot() {
    storage.put(at("a"), text("x"));

    try (Storage bucket = open(place())) {
      assertThat(bucket.isFolder(place())).isTrue();
      assertThat(bucket.list(place(), null).folders())
          .contains(root.substring(place().length() + 1));
      assertThat(bucket.stat(place())).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"THROTTLE", "DISCONNECT", "DENY"})
  void aLastingFaultIsNeverAnAbsentFile(Fault fault) {
    storage.put(at("t/a"), text("x"));
    store.proxy().always(fault);

    assertAllFail(
        storage, root, fault == Fault.DENY ? StorageDeniedException.class : StorageException.class);
  }

  @ParameterizedTest
  @EnumSource(names = {"HTML_PAGE", "HTML_NOT_FOUND", "EMPTY_JSON", "EMPTY_OK"})
  void aGatewaysOwnReplyIsAFailure(Fault fault) {
    store.proxy().always(fault);

    assertAllFail(storage, root, StorageException.class);
  }

  @Test
  void aGatewaysOwnReplyFinishesNoLargeUpload() {
    store.proxy().next(Fault.NONE);
    store.proxy().always(Fault.EMPTY_JSON);

    assertThatThrownBy(() -> storage.put(at("a"), Content.of(new byte[(8 << 20) + 1])))
        .isExactlyInstanceOf(StorageException.class);
  }

  @Test
  void aCutDownloadIsResumed() {
    byte[] bytes = random(100_000);
    storage.put(at("a"), Content.of(bytes));

    store.proxy().next(Fault.CUT_BODY, Fault.CUT_BODY);
    assertThat(storage.read(at("a"))).isEqualTo(bytes);

    store.proxy().next(Fault.CUT_BODY);
    assertThat(storage.read(at("a"), 7, 50_000)).isEqualTo(Arrays.copyOfRange(bytes, 7, 50_007));
  }

  @Test
  void aDownloadNeverJoinsTwoVersions() throws IOException {
    // More than Azure's first chunk, which a retry would fetch whole.
    byte[] bytes = random(5 << 20);
    storage.put(at("a"), Content.of(bytes));
    store.proxy().next(Fault.CUT_BODY);

    try (InputStream in = storage.open(at("a"), 0, Storage.TO_END)) {
      storage.put(at("a"), Content.of(new byte[bytes.length]));

      assertThatThrownBy(in::readAllBytes)
          .isExactlyInstanceOf(StorageException.class)
          .hasMessageContaining("replaced");
    }
  }

  /** The faults outlast the test by far, so only the deadline can end these calls. */
  @Test
  void aSilentOrTricklingCallEndsAtItsDeadline() throws IOException {
    storage.put(at("t/a"), Content.of(random(30_000)));

    // A proxy of its own keeps the abandoned calls away from the next test.
    try (Proxy faulty = new Proxy(store.proxy().endpoint());
        Storage impatient = through(faulty, Duration.ofHours(1), Duration.ofMillis(300))) {
      faulty.always(Fault.TRICKLE);
      assertThatThrownBy(() -> impatient.read(at("t/a"), 0, 30_000))
          .hasMessageFindingMatch("too slowly|did not finish");

      faulty.always(Fault.SILENCE);
      assertThatThrownBy(() -> impatient.stat(at("t/a"))).hasMessageContaining("did not finish");
    }
  }

  private Storage through(Proxy proxy, Duration timeout, Duration deadline) {
    StorageSettings usual = store.settings(timeout);
    StorageSettings settings =
        new StorageSettings(
            usual.region(),
            URI.create(proxy.endpoint() + usual.endpoint().getPath()),
            usual.pathStyle(),
            usual.accessKeyId(),
            usual.secretAccessKey(),
            null,
            usual.accountKey(),
            null,
            usual.credentialsFile(),
            timeout,
            null,
            null,
            null);
    return new ObjectStorage(place(), store.connect(settings), deadline);
  }

  @Test
  void theEndOfAFolderIsListedWithoutItsStart() {
    Concurrently.map(40, i -> storage.create(at("t/%03d".formatted(i)), text("x")));
    store.proxy().reset();
    storage.list(at("t"), null);
    long whole = store.proxy().downloaded();
    store.proxy().reset();

    assertThat(names(storage.list(at("t"), "037"))).isEqualTo("[038, 039] []");
    assertThat(store.proxy().downloaded()).isLessThan(whole / 3);
  }

  @Test
  void aMissingBucketIsNotAnEmptyOne() {
    String missing = store.bucket("missing");
    try (Storage bucket = open(missing)) {
      assertAllFail(bucket, missing, StorageException.class);
    }
  }

  private static void assertAllFail(Storage storage, String root, Class<?> failure) {
    List<ThrowingCallable> calls =
        List.of(
            () -> storage.stat(root + "/t/a"),
            () -> storage.read(root + "/t/a"),
            () -> storage.list(root + "/t", null),
            () -> storage.isFolder(root + "/t"),
            () -> storage.walk(root, file -> {}),
            () -> storage.create(root + "/t/a", text("x")),
            () -> storage.put(root + "/t/a", text("x")),
            () -> storage.delete(root + "/t/a"));
    Concurrently.map(
        calls.size(),
        i ->
            assertThatThrownBy(calls.get(i))
                .isExactlyInstanceOf(failure)
                .hasMessageContaining(root));
  }

  @Test
  void retriesAPassingFault() {
    store.proxy().next(Fault.THROTTLE, Fault.DISCONNECT);
    assertThat(storage.create(at("a"), text("hello"))).isTrue();

    store.proxy().next(Fault.DISCONNECT, Fault.THROTTLE);
    assertThat(storage.read(at("a"))).asString(UTF_8).isEqualTo("hello");

    store.proxy().next(Fault.THROTTLE);
    assertThat(storage.list(root, null).files()).hasSize(1);
  }

  @Test
  void retriesOnePartOfALargeUpload() {
    byte[] bytes = random(LARGE);
    store.proxy().next(Fault.NONE, Fault.THROTTLE, Fault.NONE, Fault.NONE, Fault.DISCONNECT);

    assertThat(storage.create(at("large"), Content.of(bytes))).isTrue();

    assertThat(Arrays.mismatch(storage.read(at("large")), bytes)).isEqualTo(-1);
  }

  @Test
  void aCreateWhoseReplyIsLostFindsItsOwnFile() {
    store.proxy().next(Fault.LOSE_REPLY);

    assertThat(storage.create(at("a"), text("hello"))).isFalse();

    assertThat(storage.read(at("a"))).asString(UTF_8).isEqualTo("hello");
  }

  @Test
  void aCutDownloadIsNeverAShortFile() {
    storage.put(at("a"), Content.of(random(100_000)));
    store.proxy().always(Fault.CUT_BODY);

    assertThatThrownBy(() -> storage.read(at("a"))).isExactlyInstanceOf(StorageException.class);
  }

  @Test
  void givesUpOnASilentConnectionAndTriesAnother() {
    storage.put(at("a"), text("x"));
    store.proxy().next(Fault.SILENCE);

    try (Storage impatient = through(store.proxy(), Duration.ofSeconds(2), Duration.ofHours(1))) {
      assertThat(impatient.stat(at("a"))).isPresent();
    }
  }

  @Test
  void downloadsLittleMoreThanIsRead() throws IOException {
    int length = 48 << 20;
    storage.put(at("large"), Content.of(new byte[length]));
    store.proxy().reset();

    assertThat(storage.read(at("large"), 1000, 8)).hasSize(8);
    assertThat(store.proxy().downloaded()).isLessThan(4096);

    try (InputStream in = storage.open(at("large"), 0, Storage.TO_END)) {
      assertThat(in.read()).isZero();
    }
    assertThat(store.proxy().downloaded()).isLessThan(length / 2);
  }
}
