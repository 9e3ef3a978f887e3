package io.deltaberg.conformance.clouds;

import io.deltaberg.config.StorageSettings;
import io.deltaberg.conformance.Minio;
import io.deltaberg.storage.Bucket;
import io.deltaberg.storage.s3.Aws;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

record MinioStore(Minio minio, Proxy proxy) implements Store {
  static MinioStore start(Path folder) throws IOException, InterruptedException {
    Minio minio = Minio.start(folder);
    minio.createBucket("lake");
    return new MinioStore(minio, new Proxy(minio.endpoint()));
  }

  @Override
  public String bucket(String name) {
    return "s3://" + name;
  }

  @Override
  public StorageSettings settings(Duration timeout) {
    return settings(null, timeout);
  }

  StorageSettings settings(String roleArn, Duration timeout) {
    return new StorageSettings(
        Minio.REGION,
        URI.create(proxy.endpoint()),
        true,
        Minio.ACCESS_KEY,
        Minio.SECRET_KEY,
        roleArn,
        null,
        null,
        null,
        timeout,
        null,
        null,
        null);
  }

  @Override
  public Bucket connect(StorageSettings settings) {
    return new Aws(settings).bucket("lake");
  }

  @Override
  public String yaml() {
    return minio.storageSettings().replace(minio.endpoint(), proxy.endpoint());
  }

  @Override
  public void close() throws IOException {
    try (minio) {
      proxy.close();
    }
  }
}
