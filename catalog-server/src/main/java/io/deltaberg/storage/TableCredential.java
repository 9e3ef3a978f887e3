package io.deltaberg.storage;

/** A secret with which a catalog lets us read one table. None of them shows in its text form. */
public sealed interface TableCredential {
  Cloud cloud();

  /** A session of AWS's, or of a compatible store. */
  record AwsSession(String accessKeyId, String secretAccessKey, String sessionToken)
      implements TableCredential {
    @Override
    public Cloud cloud() {
      return Cloud.S3;
    }

    @Override
    public String toString() {
      return "AwsSession";
    }
  }

  /** A shared access signature. */
  record AzureSas(String token) implements TableCredential {
    @Override
    public Cloud cloud() {
      return Cloud.AZURE;
    }

    @Override
    public String toString() {
      return "AzureSas";
    }
  }

  /** An OAuth access token of Microsoft Entra's or Google's. */
  record BearerToken(Cloud cloud, String token) implements TableCredential {
    @Override
    public String toString() {
      return "BearerToken[%s]".formatted(cloud);
    }
  }
}
