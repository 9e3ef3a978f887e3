package io.deltaberg.conformance.clouds;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.gcs.Gcp;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;

record GcsStore(FakeGcs gcs, Proxy proxy, Path keyFile) implements Store {
  static GcsStore start(Path folder) throws IOException, GeneralSecurityException {
    FakeGcs gcs = new FakeGcs();
    KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
    rsa.initialize(2048);
    String key =
        Base64.getMimeEncoder().encodeToString(rsa.generateKeyPair().getPrivate().getEncoded());
    String account =
        JsonNodeFactory.instance
            .objectNode()
            .put("type", "service_account")
            .put("client_id", "1")
            .put("client_email", "catalog@example.com")
            .put("private_key_id", "1")
            .put(
                "private_key",
                "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n")
            .put("token_uri", gcs.endpoint() + "/token")
            .toString();
    return new GcsStore(
        gcs, new Proxy(gcs.endpoint()), Files.writeString(folder.resolve("key.json"), account));
  }

  @Override
  public String bucket(String name) {
    return "gs://" + name;
  }

  @Override
  public StorageSettings settings(Duration timeout) {
    URI endpoint = URI.create(proxy.endpoint());
    return new StorageSettings(
        null,
        endpoint,
        null,
        null,
        null,
        null,
        null,
        null,
        keyFile.toString(),
        timeout,
        null,
        null,
        null);
  }

  @Override
  public Bucket connect(StorageSettings settings) {
    return new Gcp(settings).bucket("lake");
  }

  @Override
  public String yaml() {
    return "{endpoint: '%s', credentials-file: '%s'}".formatted(proxy.endpoint(), keyFile);
  }

  @Override
  public void close() throws IOException {
    try (gcs) {
      proxy.close();
    }
  }
}
