package io.deltaberg.auth.vending;

/** A short-lived secret that reads one table. Its text form does not show it. */
public sealed interface TableCredential {

  /** A session of AWS's, or of a compatible store. */
  record AwsSession(String accessKeyId, String secretAccessKey, String sessionToken)
      implements TableCredential {
    @Override
    public String toString() {
      return "AwsSession";
    }
  }

  /** A shared access signature. */
  record AzureSas(String token) implements TableCredential {
    @Override
    public String toString() {
      return "AzureSas";
    }
  }

  /** An OAuth access token of Microsoft Entra's or Google's. */
  record BearerToken(String token) implements TableCredential {
    @Override
    public String toString() {
      return "BearerToken";
    }
  }
}
