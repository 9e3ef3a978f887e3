package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.conformance.clouds.Proxy.Fault;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.io.InputStream;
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

    try (Storage impatient = store.open(root, Duration.ofSeconds(2))) {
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
