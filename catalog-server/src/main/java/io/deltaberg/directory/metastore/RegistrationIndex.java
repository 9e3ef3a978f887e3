package io.deltaberg.directory.metastore;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The latest record that was seen of each table, by name and by location. Thread-safe. */
final class RegistrationIndex {
  private final Map<String, Map<String, Registration>> bySchema = new HashMap<>();
  private final NavigableMap<String, List<Registration>> byLocation = new TreeMap<>();

  synchronized @Nullable Registration get(String schema, String name) {
    return bySchema.getOrDefault(schema, Map.of()).get(name);
  }

  synchronized List<Registration> in(String schema) {
    return List.copyOf(bySchema.getOrDefault(schema, Map.of()).values());
  }

  synchronized List<Registration> at(String location) {
    return List.copyOf(byLocation.getOrDefault(location, List.of()));
  }

  /** The tables strictly inside a folder, in the order of their locations. */
  synchronized List<Registration> inside(String folder) {
    String stem = folder.endsWith("/") ? folder.substring(0, folder.length() - 1) : folder;
    // '0' is the character after '/'.
    return byLocation.subMap(stem + "/", false, stem + "0", false).values().stream()
        .flatMap(List::stream)
        .toList();
  }

  /** A slow answer does not replace one that was asked for later. */
  synchronized void put(Registration added) {
    MetastoreTable table = added.table();
    remove(table.schema(), table.name(), added.askedAt());
    if (bySchema
                .computeIfAbsent(table.schema(), schema -> new HashMap<>())
                .putIfAbsent(table.name(), added)
            == null
        && added.location() != null) {
      byLocation.computeIfAbsent(added.location(), location -> new ArrayList<>(1)).add(added);
    }
  }

  /** Forgets a table, unless it was seen after the given time. */
  synchronized void remove(String schema, String name, Instant askedAt) {
    Registration old = get(schema, name);
    if (old == null || old.askedAt().isAfter(askedAt)) {
      return;
    }
    requireNonNull(bySchema.get(schema)).remove(name);
    if (old.location() != null) {
      List<Registration> sharing = requireNonNull(byLocation.get(old.location()));
      sharing.remove(old);
      if (sharing.isEmpty()) {
        byLocation.remove(old.location());
      }
    }
  }

  /** Takes in a schema's whole listing. */
  synchronized void replace(String schema, List<Registration> listing, Instant askedAt) {
    in(schema).forEach(old -> remove(schema, old.table().name(), askedAt));
    listing.forEach(this::put);
  }

  synchronized List<String> schemas() {
    return List.copyOf(bySchema.keySet());
  }
}
