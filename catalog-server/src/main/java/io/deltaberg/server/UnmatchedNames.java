package io.deltaberg.server;

import com.google.common.base.Suppliers;
import io.deltaberg.api.iceberg.NativeObjects;
import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.Securable;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.config.Settings;
import io.deltaberg.config.WarehouseSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the grants and keys in the settings that match nothing. They are no errors, as a table may
 * be made later, but more often they are slips. Each finding is one sentence.
 */
public final class UnmatchedNames {
  private record Granted(String to, Privilege privilege, Securable on) {
    String describe() {
      return "The %s grant to %s on %s"
          .formatted(privilege.name().toLowerCase(Locale.ROOT), to, on);
    }
  }

  private final Settings settings;
  private final @Nullable NativeObjects natives;
  private final List<Granted> grants;

  /**
   * @param natives null if the writable overlay cannot be asked, so that any grant may be on its
   *     objects
   */
  public UnmatchedNames(Settings settings, @Nullable NativeObjects natives) {
    this.settings = settings;
    this.natives = natives;
    this.grants =
        Stream.ofNullable(settings.auth())
            .flatMap(auth -> auth.grantees().stream())
            .flatMap(
                grantee ->
                    grantee.grants().stream()
                        .map(held -> new Granted(grantee.name(), held.privilege(), held.on())))
            .filter(grant -> !grant.on().equals(Securable.EVERYTHING))
            .toList();
  }

  /** The grants on warehouses that the settings do not have. It asks no store. */
  public List<String> ofWarehouses() {
    List<String> names = settings.warehouses().stream().map(WarehouseSettings::name).toList();
    return grants.stream()
        .filter(grant -> !names.contains(grant.on().parts().get(0)))
        .map(
            grant ->
                "%s matches nothing: it must begin with a warehouse's name (%s)"
                    .formatted(grant.describe(), String.join(", ", names)))
        .toList();
  }

  /** The grants, table keys and namespace keys that match nothing in a warehouse. */
  public List<String> in(Warehouse warehouse) {
    List<String> found = new ArrayList<>();
    for (Granted grant : grants) {
      List<String> parts = grant.on().parts();
      if (parts.size() > 1 && parts.get(0).equals(warehouse.name()) && !matches(warehouse, grant)) {
        found.add(grant.describe() + " matches no namespace or table");
      }
    }
    // A warehouse that outlasted a reload has equal settings, but with the earlier file's lines.
    WarehouseSettings keys =
        settings.warehouses().get(settings.warehouses().indexOf(warehouse.settings()));
    // A folder's name may hold a dot, so a key that is not found is looked for among all names.
    Supplier<List<String>> all =
        Suppliers.memoize(
            () -> warehouse.allTables().stream().map(TableIdentifier::toString).toList());
    keys.namespaces()
        .forEach(
            (key, namespace) -> {
              if (!warehouse.namespaceExists(Namespace.of(key.split("\\.", -1)))
                  && all.get().stream().noneMatch(name -> name.startsWith(key + "."))) {
                found.add(
                    "The key %s on %s matches no namespace of %s"
                        .formatted(key, namespace.line(), warehouse.name()));
              }
            });
    keys.tables()
        .forEach(
            (key, table) -> {
              if (!isTable(warehouse, List.of(key.split("\\.", -1))) && !all.get().contains(key)) {
                found.add(
                    "The key %s on %s matches no table of %s"
                        .formatted(key, table.line(), warehouse.name()));
              }
            });
    return found;
  }

  private boolean matches(Warehouse warehouse, Granted grant) {
    List<String> path = grant.on().parts().subList(1, grant.on().parts().size());
    Namespace namespace = Namespace.of(path.toArray(String[]::new));
    if (isTable(warehouse, path) || warehouse.namespaceExists(namespace)) {
      return true;
    }
    if (settings.overlay() == null) {
      return false;
    }
    // Whoever may write a name can make it exist.
    if (natives == null || grant.privilege() != Privilege.READ) {
      return true;
    }
    TableIdentifier leaf = TableIdentifier.of(namespace.levels());
    return natives.namespaceProperties(warehouse, namespace).isPresent()
        || (leaf.hasNamespace()
            && (natives.tableExists(warehouse, leaf)
                || natives.listViews(warehouse, leaf.namespace()).contains(leaf)));
  }

  private static boolean isTable(Warehouse warehouse, List<String> path) {
    return path.size() > 1
        && !path.contains("")
        && warehouse.tableExists(TableIdentifier.of(path.toArray(String[]::new)));
  }
}
