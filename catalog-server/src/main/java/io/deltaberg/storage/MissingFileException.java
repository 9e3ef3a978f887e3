package io.deltaberg.storage;

/** The store answered that a file does not exist. */
public final class MissingFileException extends StorageException {

  public MissingFileException(String location) {
    super("No such file: " + location, null);
  }
}
