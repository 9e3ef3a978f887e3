package io.deltaberg.conformance.spark;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local file system, less the {@code chmod} process that it starts for each new file. */
public final class PlainFileSystem extends LocalFileSystem {
  public PlainFileSystem() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path path, FsPermission permission) {}
        });
    // Tests edit and replace files behind Hadoop's back.
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }
}
