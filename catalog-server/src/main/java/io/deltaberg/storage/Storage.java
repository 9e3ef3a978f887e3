package io.deltaberg.storage;

import io.deltaberg.auth.vending.TableCredential;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A file system or object store. Implementations are thread-safe.
 *
 * <p>A location is plain text that is never URL-encoded, in the form that Iceberg readers accept:
 * {@code file:///dir/a b}, {@code s3://bucket/key}, {@code gs://bucket/key} or {@code
 * abfss://container@account.dfs.core.windows.net/key}. Folders have no trailing slash.
 *
 * <p>Every method, and every stream returned, throws {@link StorageException} when the store fails.
 * A failure is never reported as an absent file or a short listing.
 */
public interface Storage extends AutoCloseable {
  /** The length that reads a file to its end. */
  long TO_END = -1;

  /** Describes the file at a location; empty if there is none, or only a folder. */
  Optional<FileInfo> stat(String location);

  /**
   * Streams up to {@code length} bytes from {@code offset}; fewer if the file ends first. Closing
   * the stream early does not download the rest.
   *
   * @throws MissingFileException if there is no such file
   */
  InputStream open(String location, long offset, long length);

  /**
   * Fills an array from an offset, unless the file ends first, and returns the number of bytes
   * read. It is for a small part of each of many files, which a disk can read with few system
   * calls.
   *
   * @throws MissingFileException if there is no such file
   */
  default int fill(String location, long offset, byte[] into, OpenSequence sequence) {
    try (InputStream in = open(location, offset, into.length)) {
      return in.readNBytes(into, 0, into.length);
    } catch (IOException e) {
      throw new StorageException("Cannot read " + location, e);
    }
  }

  /**
   * Lists a folder's direct children in name order; a missing folder has none.
   *
   * @param startAfter leaves out the names that sort at or before this one
   */
  Listing list(String folder, @Nullable String startAfter);

  /** Whether the folder exists. In an object store, it does if any key lies below it. */
  boolean isFolder(String folder);

  /** Visits every file below a folder, in no set order. Symbolic links are not followed. */
  void walk(String folder, Consumer<FileInfo> visitor);

  /**
   * Creates a file unless one exists. Readers see all of it or none, and it is durable on return.
   *
   * @return false if a file was there, which may be an earlier attempt of this very call
   */
  boolean create(String location, Content content);

  /** Creates or replaces a file. Readers see all of it or none, and it is durable on return. */
  void put(String location, Content content);

  /** Deletes a file; an absent one is no error. */
  void delete(String location);

  /**
   * Reads a folder with a credential in place of this storage's identity. The result shares this
   * one's connections, so it is cheap and must not be closed. It is for reading only. A disk has no
   * credentials, and returns itself.
   */
  default Storage readingWith(String folder, TableCredential credential) {
    return this;
  }

  @Override
  void close();

  default byte[] read(String location, long offset, long length) {
    try (InputStream in = open(location, offset, length)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new StorageException("Cannot read " + location, e);
    }
  }

  default byte[] read(String location) {
    return read(location, 0, TO_END);
  }

  /** The direct children of a folder: its files, and the names of its folders. */
  record Listing(List<FileInfo> files, List<String> folders) {}
}
