package io.deltaberg.publish.format;

import io.deltaberg.delta.protocol.DeletionVector;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.Storage;
import io.deltaberg.table.Digests;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;

/** The names in a table's own folder. */
public record OutputPaths(String folder) {
  /** The last part of every folder that we write to. Delta's VACUUM leaves such names alone. */
  public static final String FOLDER_NAME = "_deltaberg";

  private static final Pattern METADATA = Pattern.compile("v([1-9]\\d{0,17})\\.metadata\\.json");
  private static final Pattern LIST = Pattern.compile(".*/snap-[^/]*-(\\d{1,18})\\.avro");
  private static final Pattern SEGMENT = Pattern.compile(".*-(\\d{1,9})\\.facts");
  private static final String COPY_SUFFIX = ".parquet";
  private static final int DIGEST_LENGTH = 24;

  /** Whether a listing of a table's folder shows our folder and nothing else. */
  public static boolean isAllThereIs(Storage.Listing table) {
    return table.files().isEmpty() && table.folders().equals(List.of(FOLDER_NAME));
  }

  /** Every folder that we write in. Anything else in the table's own folder is someone else's. */
  public List<String> folders() {
    return List.of(metadataFolder(), manifestFolder(), deleteFolder(), copyFolder(), factsFolder());
  }

  /** A file to test access with. Clean-up and purge delete it if the test cannot. */
  public String newProbe() {
    return manifestFolder() + "/access-check-" + UUID.randomUUID();
  }

  public String metadataFolder() {
    return folder + "/metadata";
  }

  String metadata(long number) {
    return metadataFolder() + "/v" + number + ".metadata.json";
  }

  /** The N of {@code v<N>.metadata.json}, or 0. */
  public static long number(FileInfo file) {
    Matcher name = METADATA.matcher(file.name());
    return name.matches() ? Long.parseLong(name.group(1)) : 0;
  }

  public String versionHint() {
    return metadataFolder() + "/version-hint.text";
  }

  public String manifestFolder() {
    return folder + "/manifests";
  }

  String newManifest() {
    return manifestFolder() + "/" + UUID.randomUUID() + ".avro";
  }

  /** Iceberg records no length for a manifest list, so its name does. */
  String newManifestList(long version, int length) {
    return manifestFolder() + "/snap-" + version + "-" + UUID.randomUUID() + "-" + length + ".avro";
  }

  public static long manifestListLength(String location) {
    Matcher name = LIST.matcher(location);
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }

  public String deleteFolder() {
    return folder + "/deletes";
  }

  public String newDeleteFile(DeletionVector vector, FileFormat format) {
    return deleteFolder() + "/" + format.addExtension(vector.id() + "-" + UUID.randomUUID());
  }

  /** The id of the deletion vector that a delete file was made from. */
  public static String vectorId(DeleteFile file) {
    int name = file.location().lastIndexOf('/') + 1;
    return file.location().substring(name, name + DIGEST_LENGTH);
  }

  public String factsFolder() {
    return folder + "/facts";
  }

  public String newFactSegment(int files) {
    return factsFolder() + "/" + UUID.randomUUID() + "-" + files + ".facts";
  }

  /** The number of data files that a segment describes, going by its name. */
  public static long filesInSegment(FileInfo segment) {
    Matcher name = SEGMENT.matcher(segment.name());
    return name.matches() ? Long.parseLong(name.group(1)) : 0;
  }

  /**
   * Where a data file that could not be checked is said to lie. Nothing is ever there, so a reader
   * fails as Delta's would, even after the file has come back.
   */
  public String missing(String path) {
    return folder + "/missing/" + path;
  }

  /** The log's path of the data file that a location of ours stands for; empty for any other. */
  public Optional<String> representedPath(String location) {
    return location.startsWith(folder) && location.startsWith(missing(""))
        ? Optional.of(location.substring(missing("").length()))
        : copiedPath(location);
  }

  public String copyFolder() {
    return folder + "/copies";
  }

  /** The same for every replica and attempt, so that a file is copied once. */
  public String copy(String path, String recipe) {
    return copyFolder() + "/" + path + "." + Digests.of(recipe) + COPY_SUFFIX;
  }

  /** The log's path of the file that was copied; empty if the location is no copy. */
  public Optional<String> copiedPath(String location) {
    if (!location.startsWith(folder)) {
      return Optional.empty();
    }
    String copies = copyFolder();
    int end = location.length() - COPY_SUFFIX.length() - DIGEST_LENGTH - 1;
    return Locations.isInside(location, copies)
            && location.endsWith(COPY_SUFFIX)
            && end > copies.length() + 1
        ? Optional.of(location.substring(copies.length() + 1, end))
        : Optional.empty();
  }
}
