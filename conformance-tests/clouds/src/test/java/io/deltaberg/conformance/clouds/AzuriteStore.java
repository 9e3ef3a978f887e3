package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.util.DateTimeRfc1123;
import com.azure.storage.common.StorageSharedKeyCredential;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.Programs;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.azure.Azure;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** Microsoft's emulator of Blob Storage. It has no hierarchical namespace. */
record AzuriteStore(Daemon azurite, Proxy proxy) implements Store {
  private static final String ACCOUNT = "account";
  static final String KEY = Base64.getEncoder().encodeToString("test key".getBytes(UTF_8));

  static AzuriteStore start(Path folder) throws IOException, InterruptedException {
    int port = Daemon.freePort();
    ProcessBuilder command =
        new ProcessBuilder(
            Programs.tool("azurite/node_modules/.bin/azurite-blob").toString(),
            "--blobHost",
            "127.0.0.1",
            "--blobPort",
            Integer.toString(port),
            "--inMemoryPersistence",
            "--skipApiVersionCheck",
            "--disableTelemetry",
            "--silent");
    command.directory(folder.toFile()).environment().put("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY);
    Daemon azurite = Daemon.start(command, port, "/", 400);
    AzuriteStore store = new AzuriteStore(azurite, new Proxy(azurite.endpoint()));
    store.create("lake?restype=container", Map.of());
    return store;
  }

  /** Makes what Hadoop and hierarchical accounts show for a folder. */
  void createFolderMarker(String key) throws IOException, InterruptedException {
    create("lake/" + key, Map.of("x-ms-blob-type", "BlockBlob", "x-ms-meta-hdi_isfolder", "true"));
  }

  private void create(String path, Map<String, String> extra)
      throws IOException, InterruptedException {
    URI uri = URI.create("%s/%s/%s".formatted(azurite.endpoint(), ACCOUNT, path));
    Map<String, String> headers = new HashMap<>(extra);
    headers.put("x-ms-version", "2025-01-05");
    headers.put("x-ms-date", DateTimeRfc1123.toRfc1123String(OffsetDateTime.now(ZoneOffset.UTC)));
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri).PUT(HttpRequest.BodyPublishers.noBody());
    headers.forEach(request::header);
    headers.put("Content-Length", "0");
    request.header(
        "Authorization",
        new StorageSharedKeyCredential(ACCOUNT, KEY)
            .generateAuthorizationHeader(uri.toURL(), "PUT", headers));
    HttpResponse<String> reply =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (reply.statusCode() != 201) {
      throw new IOException(reply.body());
    }
  }

  @Override
  public String bucket(String name) {
    return "abfss://%s@%s.dfs.core.windows.net".formatted(name, ACCOUNT);
  }

  @Override
  public StorageSettings settings(Duration timeout) {
    URI endpoint = URI.create(proxy.endpoint() + "/" + ACCOUNT);
    return new StorageSettings(
        null, endpoint, null, null, null, null, KEY, null, null, timeout, null, null, null);
  }

  @Override
  public Bucket connect(StorageSettings settings) {
    return new Azure(bucket("lake"), settings).bucket();
  }

  @Override
  public String yaml() {
    return "{endpoint: '%s/%s', account-key: '%s'}".formatted(proxy.endpoint(), ACCOUNT, KEY);
  }

  @Override
  public void close() throws IOException {
    try (azurite) {
      proxy.close();
    }
  }
}
