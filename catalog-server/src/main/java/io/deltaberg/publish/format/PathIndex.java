package io.deltaberg.publish.format;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;

/**
 * Which manifests may hold a path, so that a commit opens only those that it changes. It keeps a
 * 64-bit hash of each path, in memory only. Thread-safe.
 */
public final class PathIndex {
  private final Map<String, long[]> hashesByManifest = new ConcurrentHashMap<>();

  /** FNV-1a. A collision only costs a manifest read. */
  public static long[] hashes(Stream<String> paths) {
    return paths
        .mapToLong(
            path -> {
              long hash = 0xcbf29ce484222325L;
              for (int i = 0; i < path.length(); i++) {
                hash = (hash ^ path.charAt(i)) * 0x100000001b3L;
              }
              return hash;
            })
        .sorted()
        .toArray();
  }

  public void put(ManifestFile manifest, Stream<String> paths) {
    hashesByManifest.put(manifest.path(), hashes(paths));
  }

  public boolean knows(ManifestFile manifest) {
    return hashesByManifest.containsKey(manifest.path());
  }

  /** False too for a manifest that is not known. */
  public boolean mayHoldAny(ManifestFile manifest, long[] wanted) {
    long[] held = hashesByManifest.getOrDefault(manifest.path(), new long[0]);
    long[] fewer = held.length < wanted.length ? held : wanted;
    long[] more = held.length < wanted.length ? wanted : held;
    for (long hash : fewer) {
      if (Arrays.binarySearch(more, hash) >= 0) {
        return true;
      }
    }
    return false;
  }

  /** A new index that knows no other manifests. */
  public PathIndex only(List<ManifestFile> manifests) {
    PathIndex kept = new PathIndex();
    for (ManifestFile manifest : manifests) {
      long[] hashes = hashesByManifest.get(manifest.path());
      if (hashes != null) {
        kept.hashesByManifest.put(manifest.path(), hashes);
      }
    }
    return kept;
  }
}
