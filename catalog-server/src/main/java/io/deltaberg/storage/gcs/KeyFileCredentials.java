package io.deltaberg.storage.gcs;

import com.google.api.services.storage.StorageScopes;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A service account whose key file is read again for each token, so that it can be rotated. */
final class KeyFileCredentials extends GoogleCredentials {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(KeyFileCredentials.class);

  private final String file;
  private volatile GoogleCredentials key;

  private KeyFileCredentials(String file, GoogleCredentials key) {
    super(newBuilder().setQuotaProjectId(key.getQuotaProjectId()));
    this.file = file;
    this.key = key;
  }

  /**
   * @throws IllegalArgumentException if the file holds no key
   */
  static KeyFileCredentials open(String file) {
    return new KeyFileCredentials(file, read(file));
  }

  @Override
  public AccessToken refreshAccessToken() throws IOException {
    try {
      key = read(file);
    } catch (IllegalArgumentException e) {
      LOG.warn("Keeping the earlier key: {}", e.getMessage());
    }
    return key.refreshAccessToken();
  }

  private static GoogleCredentials read(String file) {
    try (InputStream json = Files.newInputStream(Path.of(file))) {
      return ServiceAccountCredentials.fromStream(json).createScoped(StorageScopes.CLOUD_PLATFORM);
    } catch (IOException | RuntimeException e) {
      // The text is left out in case it is the key itself, not its path.
      throw new IllegalArgumentException(
          "credentials-file must be the path of a readable service account key in JSON");
    }
  }
}
