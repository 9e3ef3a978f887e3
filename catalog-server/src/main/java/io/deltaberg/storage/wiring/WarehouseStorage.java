package io.deltaberg.storage.wiring;

import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.storage.ForwardingStorage;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageDeniedException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Sends each call to the store that holds its location, and refuses locations outside the roots, so
 * that nothing read from a log can turn the server's identity on another folder or host.
 */
final class WarehouseStorage extends ForwardingStorage {
  private final List<Root> roots;

  WarehouseStorage(Map<String, Storage> storesByRoot) {
    roots = storesByRoot.entrySet().stream().map(e -> new Root(e.getKey(), e.getValue())).toList();
  }

  @Override
  protected <T> T forward(Method method, String location, Function<Storage, T> call) {
    return call.apply(storeOf(location));
  }

  private Storage storeOf(String location) {
    for (Root root : roots) {
      if (Locations.isAtOrInside(location, root.location())) {
        return root.store();
      }
    }
    throw new StorageDeniedException(location + " lies outside the warehouse", null);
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
