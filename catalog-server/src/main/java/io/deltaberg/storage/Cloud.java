package io.deltaberg.storage;

/** The kinds of store. */
public enum Cloud {
  LOCAL,
  S3,
  AZURE,
  GCS;

  public static Cloud of(String canonical) {
    return switch (canonical.substring(0, canonical.indexOf(':'))) {
      case "file" -> LOCAL;
      case "s3" -> S3;
      case "abfss" -> AZURE;
      case "gs" -> GCS;
      default -> throw new IllegalArgumentException("Not a canonical location: " + canonical);
    };
  }
}
