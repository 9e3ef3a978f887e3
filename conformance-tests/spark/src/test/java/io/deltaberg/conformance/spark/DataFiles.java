package io.deltaberg.conformance.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;

/**
 * The data and delete files that published snapshots name, as Iceberg's own manifest reader finds
 * them.
 */
final class DataFiles {
  static final FileIO IO = new HadoopFileIO(new Configuration());

  private DataFiles() {}

  static List<DataFile> of(TableMetadata metadata, Snapshot snapshot) {
    return read(
        snapshot.dataManifests(IO),
        manifest -> ManifestFiles.read(manifest, IO, metadata.specsById()));
  }

  static List<DeleteFile> deletes(TableMetadata metadata) {
    return read(
        metadata.currentSnapshot().deleteManifests(IO),
        manifest -> ManifestFiles.readDeleteManifest(manifest, IO, metadata.specsById()));
  }

  static List<DataFile> current(TableMetadata metadata) {
    return of(metadata, metadata.currentSnapshot());
  }

  /** The repaired copies that the current snapshot reads. */
  static List<Path> copies(TableMetadata metadata) {
    return current(metadata).stream().filter(DataFiles::isCopy).map(DataFiles::path).toList();
  }

  static boolean isCopy(DataFile file) {
    return file.location().contains("/_deltaberg/")
        && !file.location().contains("/_deltaberg/missing/");
  }

  static Path path(DataFile file) {
    return Path.of(file.location().replaceFirst("^file:/+", "/"));
  }

  private static <F extends ContentFile<F>> List<F> read(
      List<ManifestFile> manifests, Function<ManifestFile, ManifestReader<F>> open) {
    List<F> files = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      try (ManifestReader<F> reader = open.apply(manifest)) {
        reader.forEach(files::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return files;
  }
}
