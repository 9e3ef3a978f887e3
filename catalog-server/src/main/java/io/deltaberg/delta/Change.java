package io.deltaberg.delta;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of one commit, of several in a row, or of the whole log up to a version. Built by
 * one thread, and only read after that.
 */
public final class Change {
  private final Map<String, FileAction> files = new LinkedHashMap<>();
  private final boolean complete;
  private long version;
  private int commits = 1;
  long timestampMillis;
  String operation = "UNKNOWN";
  String fingerprint = "";
  boolean dataChange;
  boolean adoptsFiles;
  @Nullable DeltaMetadata metadata;
  @Nullable DeltaProtocol protocol;

  private Change(long version, boolean complete) {
    this.version = version;
    this.complete = complete;
    this.dataChange = complete;
  }

  static Change commit(long version) {
    return new Change(version, false);
  }

  static Change wholeTable(long version) {
    return new Change(version, true);
  }

  void put(FileAction action) {
    if (complete && action instanceof RemoveFile) {
      files.remove(action.key());
    } else {
      files.put(action.key(), action);
    }
  }

  /** Extends this change by the one that follows it. */
  public void absorb(Change next) {
    next.files.values().forEach(this::put);
    version = next.version;
    commits += next.commits;
    timestampMillis = next.timestampMillis;
    operation = next.operation;
    fingerprint = next.fingerprint;
    dataChange |= next.dataChange;
    adoptsFiles |= next.adoptsFiles;
    metadata = next.metadata != null ? next.metadata : metadata;
    protocol = next.protocol != null ? next.protocol : protocol;
  }

  /** Fills in what the commit left as it was, and makes time increase as Delta's history does. */
  public void follow(TableDefinition before, long beforeMillis) {
    metadata = requireNonNullElse(metadata, before.metadata());
    protocol = requireNonNullElse(protocol, before.protocol());
    timestampMillis = Math.max(timestampMillis, beforeMillis + 1);
  }

  public TableDefinition definition() {
    if (metadata == null || protocol == null) {
      throw UnservableException.brokenLog(
          "it has no %s action".formatted(metadata == null ? "metaData" : "protocol"));
    }
    return new TableDefinition(metadata, protocol);
  }

  /** Whether this lists every live file, so that any file it does not list is gone. */
  public boolean isComplete() {
    return complete;
  }

  /** The last action on each logical file, by {@link FileAction#key()}. */
  public Map<String, FileAction> files() {
    return Collections.unmodifiableMap(files);
  }

  public List<AddFile> adds() {
    return files.values().stream()
        .filter(AddFile.class::isInstance)
        .map(AddFile.class::cast)
        .toList();
  }

  public long version() {
    return version;
  }

  /** How many commits and checkpoints went into this. */
  public int commits() {
    return commits;
  }

  public long timestampMillis() {
    return timestampMillis;
  }

  public String operation() {
    return operation;
  }

  /** Identifies the content of the last commit's file. */
  public String fingerprint() {
    return fingerprint;
  }

  /** False if files were only rearranged. */
  public boolean isDataChange() {
    return dataChange;
  }

  /** Whether it may add files that earlier or other writers made, as RESTORE and CONVERT do. */
  public boolean adoptsFiles() {
    return adoptsFiles;
  }
}
