package io.deltaberg.delta.log;

import static java.util.Objects.requireNonNull;

import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.delta.protocol.Spelling;
import io.deltaberg.delta.protocol.TableDefinition;
import io.deltaberg.table.UnservableException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of one commit, of several in a row, or of the whole log up to a version. It is
 * built in this package by one thread, and never changes once {@link DeltaLog} has returned it.
 */
public final class LogDiff {
  /**
   * By {@link FileAction#replayKey()}, until {@link FileIdentity} has keyed them by stored file.
   */
  private ActionMap files = new ActionMap();

  private final boolean complete;
  private volatile @Nullable List<AddFile> adds;
  private long version;
  private int commits = 1;
  Spelling spelling = Spelling.USUAL;
  CommitInfo info = CommitInfo.NONE;
  long fileMillis;
  String fingerprint = "";
  boolean dataChange;

  @Nullable DeltaMetadata metadata;
  @Nullable DeltaProtocol protocol;
  @Nullable VersionChecksum checksum;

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

  /** The last action on a file wins, also within one commit, as in Delta's Spark reader. */
  void put(FileAction action) {
    spelling = spelling.and(action.spelling());
    put(action.replayKey(), action);
  }

  private void put(String key, FileAction action) {
    adds = null;
    if (complete && action instanceof RemoveFile) {
      files.remove(key);
    } else {
      files.put(key, action);
    }
  }

  void replaceFiles(Map<String, FileAction> replacement) {
    adds = null;
    files = new ActionMap();
    files.putAll(replacement);
  }

  void markLoggedInUtc() {
    adds = null;
    files.update(action -> action instanceof AddFile add ? add.asLoggedInUtc() : action);
  }

  /** Extends this change by the one that follows it. */
  void absorb(LogDiff next) {
    next.files.forEach(this::put);
    commits += next.commits;
    version = next.version;
    spelling = spelling.and(next.spelling);
    info = next.info;
    fileMillis = Math.max(next.fileMillis, fileMillis + 1);
    fingerprint = next.fingerprint;
    checksum = next.checksum;
    dataChange |= next.dataChange;
    metadata = next.metadata != null ? next.metadata : metadata;
    protocol = next.protocol != null ? next.protocol : protocol;
  }

  /** Fills in what the commit left as it was, and makes file times increase as Delta does. */
  void follow(TableDefinition before, long beforeMillis) {
    metadata = metadata != null ? metadata : before.metadata();
    protocol = protocol != null ? protocol : before.protocol();
    fileMillis = Math.max(fileMillis, beforeMillis + 1);
  }

  /** A new change with the effect of these, which follow one another. */
  public static LogDiff merge(List<LogDiff> changes) {
    if (changes.size() == 1) {
      return changes.get(0);
    }
    LogDiff merged = new LogDiff(-1, changes.get(0).complete);
    merged.commits = 0;
    changes.forEach(merged::absorb);
    LogDiff last = changes.get(changes.size() - 1);
    merged.spelling = last.spelling;
    merged.fileMillis = last.fileMillis;
    return merged;
  }

  void requireDefinition() {
    if (metadata == null || protocol == null) {
      throw UnservableException.brokenLog(
          "it has no %s action".formatted(metadata == null ? "metaData" : "protocol"));
    }
  }

  public TableDefinition definition() {
    return new TableDefinition(requireNonNull(metadata), requireNonNull(protocol));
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
    List<AddFile> known = adds;
    if (known == null) {
      known =
          files.values().stream()
              .filter(AddFile.class::isInstance)
              .map(AddFile.class::cast)
              .toList();
      adds = known;
    }
    return known;
  }

  /** What the names of all files that are live at this version have in common. */
  public Spelling spelling() {
    return spelling;
  }

  public long version() {
    return version;
  }

  /** How many commits and checkpoints went into this. */
  public int commits() {
    return commits;
  }

  /** The in-commit timestamp while that feature is on, which may lie before earlier file times. */
  public long timestampMillis() {
    Long inCommit = info.inCommitMillis();
    return inCommit != null && definition().metadata().usesInCommitTimestamps()
        ? inCommit
        : fileMillis;
  }

  public String operation() {
    return info.operation();
  }

  /** Identifies the content of the last commit's file. */
  public String fingerprint() {
    return fingerprint;
  }

  /** The writer's totals for this version. Only the last version of a read is given them. */
  public Optional<VersionChecksum> checksum() {
    return Optional.ofNullable(checksum);
  }

  /** False if files were only rearranged. */
  public boolean isDataChange() {
    return dataChange;
  }
}
