package io.deltaberg.storage;

/**
 * What a store says about one file.
 *
 * @param tag changes whenever the file is replaced, and is the same from a stat and a listing
 */
public record FileInfo(String location, long size, long modifiedMillis, String tag) {
  public String name() {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** Whether both describe one file that was not replaced in between. */
  public boolean isSameFile(FileInfo other) {
    return location.equals(other.location) && tag.equals(other.tag);
  }
}
