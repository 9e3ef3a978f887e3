package io.deltaberg.storage.wiring;

import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends each call to the store that holds its location, and refuses locations outside the roots, so
 * that nothing read from a log can turn the server's identity on another folder or host.
 */
final class WarehouseStorage implements Storage {
  private final List<Root> roots;

  WarehouseStorage(Map<String, Storage> storesByRoot) {
    roots = storesByRoot.entrySet().stream().map(e -> new Root(e.getKey(), e.getValue())).toList();
  }

  private Storage storeOf(String location) {
    for (Root root : roots) {
      if (Locations.isInside(location, root.location()) || location.equals(root.location())) {
        return root.store();
      }
    }
    throw new StorageDeniedException(location + " lies outside the warehouse", null);
  }

  @Override
  public Optional<FileInfo> stat(String location) {
    return storeOf(location).stat(location);
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    return storeOf(location).open(location, offset, length);
  }

  @Override
  public Listing list(String folder, @Nullable String startAfter) {
    return storeOf(folder).list(folder, startAfter);
  }

  @Override
  public boolean isFolder(String folder) {
    return storeOf(folder).isFolder(folder);
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    storeOf(folder).walk(folder, visitor);
  }

  @Override
  public boolean create(String location, Content content) {
    return storeOf(location).create(location, content);
  }

  @Override
  public void put(String location, Content content) {
    storeOf(location).put(location, content);
  }

  @Override
  public void delete(String location) {
    storeOf(location).delete(location);
  }

  @Override
  public Storage readingWith(String folder, TableCredential credential) {
    return new WarehouseStorage(Map.of(folder, storeOf(folder).readingWith(folder, credential)));
  }

  @Override
  public void close() {
    roots.stream().map(Root::store).distinct().forEach(Storage::close);
  }

  private record Root(String location, Storage store) {}
}
