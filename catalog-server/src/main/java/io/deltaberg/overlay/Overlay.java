package io.deltaberg.overlay;

import io.deltaberg.storage.StorageException;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The native side of one warehouse. Thread-safe. Besides Iceberg's usual exceptions, any call may
 * throw {@code StorageException}, or {@code ServiceUnavailableException} if the database fails.
 */
public final class Overlay {
  private final String warehouse;
  private final OverlayFolder folder;
  private final DeltaNames delta;
  private final OverlayDatabase database;

  Overlay(String warehouse, OverlayFolder folder, DeltaNames delta, OverlayDatabase database) {
    this.warehouse = warehouse;
    this.folder = folder;
    this.delta = delta;
    this.database = database;
  }

  public NativeNamespaces namespaces() {
    return new NativeNamespaces(this);
  }

  public NativeTables tables() {
    return new NativeTables(this);
  }

  public NativeViews views() {
    return new NativeViews(this);
  }

  OverlayFolder folder() {
    return folder;
  }

  DeltaNames delta() {
    return delta;
  }

  <T> T read(Function<TransactionalJdbcCatalog, T> work) {
    return database.read(sql -> work.apply(open(sql, new ConfinedFileIO(folder))));
  }

  /** A database that is kept elsewhere knows of files that a bare mount point lacks. */
  private TransactionalJdbcCatalog open(Sql sql, ConfinedFileIO io) {
    if (folder.isMissingFromDisk() && new FolderClaims(sql, warehouse).anyLiveIn(folder.root())) {
      throw new StorageException(
          ("%s is missing, but holds native tables or views. Mount its disk."
                  + " If they are lost, make the folder again and drop them")
              .formatted(folder.root()),
          null);
    }
    return new TransactionalJdbcCatalog(warehouse, folder, delta, sql, io);
  }

  /**
   * New files are stored before the commit and old ones deleted after it, so a crash loses none.
   */
  <T> T write(Function<TransactionalJdbcCatalog, T> work) {
    ConfinedFileIO io = new ConfinedFileIO(folder);
    T result =
        database.write(
            sql -> {
              T value = work.apply(open(sql, io));
              io.storeWrites();
              return value;
            });
    io.applyDeletions();
    return result;
  }

  void change(Consumer<TransactionalJdbcCatalog> work) {
    write(
        session -> {
          work.accept(session);
          return true;
        });
  }
}
