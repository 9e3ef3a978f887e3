package io.deltaberg.delta.log;

import static java.util.Objects.requireNonNullElse;

import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.table.UnservableException;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of one commit, of several in a row, or of the whole log up to a version. Built by
 * one thread, and only read after that.
 */
public final class LogDiff {
  private final Map<String, FileAction> files = new LinkedHashMap<>();
  private final Set<String> adopted = new HashSet<>();
  private final Set<String> emptyVectors = new HashSet<>();
  private final boolean complete;
  private long version;
  private int commits = 1;
  long timestampMillis;
  String operation = "UNKNOWN";
  String fingerprint = "";
  boolean dataChange;

  @Nullable DeltaMetadata metadata;
  @Nullable DeltaProtocol protocol;

  private LogDiff(long version, boolean complete) {
    this.version = version;
    this.complete = complete;
    this.dataChange = complete;
  }

  static LogDiff commit(long version) {
    return new LogDiff(version, false);
  }

  static LogDiff wholeTable(long version) {
    return new LogDiff(version, true);
  }

  private void put(FileAction action) {
    if (complete && action instanceof RemoveFile) {
      files.remove(action.key());
    } else {
      files.put(action.key(), action);
    }
  }

  /**
   * Takes an action whose deletion vector may have been left out as empty. An add and a remove that
   * only this told apart leave the file live, in whichever order they come.
   */
  void put(FileAction action, boolean hadEmptyVector) {
    if (hadEmptyVector) {
      emptyVectors.add(action.key());
    }
    if (action instanceof AddFile
        || !emptyVectors.contains(action.key())
        || !files.containsKey(action.key())) {
      put(action);
    }
  }

  void markAdopted() {
    adds().forEach(file -> adopted.add(file.path()));
  }

  /** Extends this change by the one that follows it. */
  public void absorb(LogDiff next) {
    next.files.values().forEach(this::put);
    version = next.version;
    commits += next.commits;
    timestampMillis = next.timestampMillis;
    operation = next.operation;
    fingerprint = next.fingerprint;
    dataChange |= next.dataChange;
    adopted.addAll(next.adopted);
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

  /** Whether an earlier or another writer may have made the file, as after RESTORE or CONVERT. */
  public boolean isAdopted(AddFile file) {
    return !adopted.isEmpty() && adopted.contains(file.path());
  }
}
