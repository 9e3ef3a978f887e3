package io.deltaberg.directory.folder;

import io.deltaberg.directory.TableDirectory;
import io.deltaberg.directory.TableDirectoryContract;
import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class FolderContractTest extends TableDirectoryContract {
  private final FolderFixture folders = new FolderFixture();

  @BeforeEach
  void makeLake(@TempDir Path home) throws IOException {
    folders.home = home;
    folders.makeLake();
  }

  @Override
  protected TableDirectory open(String keys) throws IOException {
    return folders.open(keys);
  }

  @Override
  protected String createTable(TableIdentifier name) throws IOException {
    folders.tables(path(name));
    return folders.location(path(name));
  }

  @Override
  protected void dropTable(TableIdentifier name) throws IOException {
    FileUtils.deleteDirectory(folders.lake.resolve(path(name)).toFile());
  }

  @Override
  protected void setOutage(boolean down) {
    folders.storage.beforeEachCall(
        call -> {
          if (down) {
            throw new StorageException("Slow down", null);
          }
        });
  }

  @Override
  protected void letCachesExpire() {
    // Folders are listed anew each time, and no miss is remembered.
  }

  @Override
  protected int callsDuring(Runnable work) {
    return folders.storage.callsDuring(work).size();
  }

  private static String path(TableIdentifier name) {
    return name.toString().replace('.', '/');
  }
}
