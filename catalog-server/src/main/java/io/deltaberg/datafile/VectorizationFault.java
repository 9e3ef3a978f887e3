package io.deltaberg.datafile;

/**
 * Something in a data file that Iceberg's row reader gets right and its vectorized reader does not.
 * The names are stored with a publication.
 */
public enum VectorizationFault {
  /** Garbled before Iceberg 1.12. */
  INT96,
  /** Rejected by every version. */
  RLE_BOOLEANS,
  /** Decimals of variable length, which every version rejects. */
  BINARY_DECIMALS,
  /** Fixed-length values in a binary column, which are rejected unless a dictionary holds them. */
  FIXED_LENGTH_BINARY,
  /** The DELTA encodings and BYTE_STREAM_SPLIT, which are rejected before Iceberg 1.11. */
  NEWER_ENCODINGS
}
