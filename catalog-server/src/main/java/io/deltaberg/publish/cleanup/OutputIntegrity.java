package io.deltaberg.publish.cleanup;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.TableSettings;
import io.deltaberg.publish.format.DamagedFileException;
import io.deltaberg.publish.format.Manifests;
import io.deltaberg.publish.format.OutputPaths;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.SnapshotRecord;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.table.TableSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;

/** Checks that the files that a publication refers to are there, and whole. */
public final class OutputIntegrity {
  private OutputIntegrity() {}

  /** Our manifests, delete files and copies, by location. */
  static Map<String, FileInfo> list(TableSource table) {
    OutputPaths own = new OutputPaths(table.folder());
    Map<String, FileInfo> files = new ConcurrentHashMap<>();
    table
        .storage()
        .walk(
            table.folder(),
            file -> {
              if (!Locations.isInside(file.location(), own.metadataFolder())) {
                files.put(file.location(), file);
              }
            });
    return files;
  }

  static String digest(Map<String, FileInfo> files) {
    return files.size()
        + "/"
        + files.values().stream()
            .mapToLong(file -> file.location().hashCode() * 31L + file.tag().hashCode())
            .sum();
  }

  /**
   * The publication with a note that it was found intact; empty if it is not. Of older snapshots
   * only the manifest lists are checked here, since clean-up reads them all.
   */
  public static Optional<Publication> ifIntact(TableSource table, Publication publication) {
    return ifIntact(table, publication, list(table));
  }

  static Optional<Publication> ifIntact(
      TableSource table, Publication publication, Map<String, FileInfo> stored) {
    String digest = digest(stored);
    if (digest.equals(publication.seen().intactDigest())) {
      return Optional.of(publication);
    }
    try {
      PublishedMetadata content = publication.table();
      Manifests manifests = Manifests.of(table, content);
      List<ManifestFile> current = manifests.current(publication);
      Map<String, Long> sizes = sizes(manifests, content.snapshots(), current);
      if (content.source().settings().copy() != TableSettings.Copy.NEVER) {
        manifests
            .copies(current)
            .forEach(copy -> sizes.put(copy.location(), copy.fileSizeInBytes()));
      }
      return holds(stored, sizes)
          ? Optional.of(
              publication.with(publication.seen().withManifests(current).withIntactDigest(digest)))
          : Optional.empty();
    } catch (DamagedFileException e) {
      return Optional.empty();
    }
  }

  static boolean holds(Map<String, FileInfo> stored, Map<String, Long> sizes) {
    return sizes.entrySet().stream()
        .allMatch(
            wanted -> {
              FileInfo file = stored.get(wanted.getKey());
              return file != null && file.size() == wanted.getValue();
            });
  }

  /** The size of every manifest list, manifest and delete file of every snapshot. */
  static Map<String, Long> references(TableSource table, PublishedMetadata content) {
    Manifests manifests = Manifests.of(table, content);
    return sizes(manifests, content.snapshots(), manifests.readLists(content.snapshots()));
  }

  private static Map<String, Long> sizes(
      Manifests reader, List<SnapshotRecord> snapshots, Collection<ManifestFile> manifests) {
    Map<String, Long> sizes = new ConcurrentHashMap<>();
    snapshots.forEach(
        each ->
            sizes.put(each.manifestList(), OutputPaths.manifestListLength(each.manifestList())));
    manifests.forEach(manifest -> sizes.put(manifest.path(), manifest.length()));
    reader
        .parallel()
        .forEach(
            manifests.stream().filter(each -> each.content() == ManifestContent.DELETES).toList(),
            Parallel.MIXED,
            manifest ->
                reader
                    .readWithoutStatistics(manifest)
                    .forEach(file -> sizes.put(file.location(), file.fileSizeInBytes())));
    return sizes;
  }
}
