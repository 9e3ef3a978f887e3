package io.deltaberg.delta.commits;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The commits of a table whose catalog may manage it. While it does, the catalog says which version
 * is the latest and which staged files won, and the log's folder only supplies what lies before
 * them. Otherwise the folder decides alone, and the catalog is not called.
 *
 * <p>The catalog is always asked before the folder. A catalog forgets a commit once it has been
 * published, so in the other order a commit could be missed in both places.
 */
public final class CatalogCommits implements CommitSource {
  private final ManagingCatalog catalog;
  private final LogFolder folder;
  private final Storage storage;
  private final Parallel parallel;

  public CatalogCommits(ManagingCatalog catalog, LogFolder folder) {
    this.catalog = catalog;
    this.folder = folder;
    this.storage = folder.storage();
    this.parallel = folder.parallel();
  }

  @Override
  public Optional<String> catalogTableId() {
    return catalog.managesTable() ? Optional.of(catalog.tableId()) : Optional.empty();
  }

  @Override
  public Optional<RatifiedCommits> ratified() {
    return catalog.managesTable() ? catalog.ratifiedCommits() : Optional.empty();
  }

  @Override
  public boolean hasBecomeManaged() {
    return !catalog.managesTable() && catalog.ratifiedCommits().isPresent();
  }

  /** Makes one call to the catalog, and one to storage if the version has been published. */
  @Override
  public boolean isLatest(long version, FileInfo file, boolean keptForADay) {
    RatifiedCommits ratified = ratified().orElse(null);
    if (ratified == null) {
      return folder.isLatest(version, file, keptForADay);
    }
    if (ratified.latest() != version) {
      return false;
    }
    RatifiedCommits.StagedCommit staged = ratified.staged().get(version);
    return staged != null
        ? file.location().equals(folder.stagedCommit(staged.fileName()))
        : !LogFolder.isStaged(file)
            && storage.stat(file.location()).filter(file::isSameFile).isPresent();
  }

  @Override
  public Optional<FileInfo> seenAfter(long version) {
    return catalog.managesTable() ? Optional.empty() : folder.seenAfter(version);
  }

  @Override
  public boolean hasCommit(long version) {
    // The commit may be published between the first look at the folder and the catalog's answer.
    return folder.hasCommit(version)
        || ratified()
            .filter(ratified -> ratified.staged().containsKey(version) || folder.hasCommit(version))
            .isPresent();
  }

  @Override
  public LogListing commitsFrom(long version) {
    return catalog.managesTable() ? listFrom(version) : folder.commitsFrom(version);
  }

  @Override
  public LogListing listFrom(long version) {
    try {
      return list(version);
    } catch (AbsentCommitException perhapsPublishedSince) {
      return list(version);
    }
  }

  private LogListing list(long from) {
    RatifiedCommits ratified = ratified().orElse(null);
    if (ratified == null) {
      return folder.listFrom(from);
    }
    Map<Long, FileInfo> staged = new ConcurrentHashMap<>();
    LogListing published =
        parallel.alongside(
            () -> folder.listFrom(from),
            () ->
                parallel.forEach(
                    List.copyOf(ratified.staged().tailMap(from, true).entrySet()),
                    Parallel.CALLS,
                    commit -> staged.put(commit.getKey(), stat(commit.getValue()))));
    long lastPublished = ratified.lastPublished();
    if (lastPublished >= Math.max(0, from) && published.fileOf(lastPublished).isEmpty()) {
      throw new AbsentCommitException(
          LogFolder.commit(folder.table(), lastPublished), "is missing");
    }
    return published.upTo(ratified.latest(), staged);
  }

  private FileInfo stat(RatifiedCommits.StagedCommit commit) {
    String location = folder.stagedCommit(commit.fileName());
    FileInfo file =
        storage.stat(location).orElseThrow(() -> new AbsentCommitException(location, "is missing"));
    if (file.size() != commit.size()) {
      throw new AbsentCommitException(
          location, "has %d bytes in place of %d".formatted(file.size(), commit.size()));
    }
    return file;
  }

  /** The store does not hold a commit as the catalog describes it. */
  private static final class AbsentCommitException extends StorageException {
    AbsentCommitException(String location, String fault) {
      super("The catalog has ratified %s, which %s".formatted(location, fault), null);
    }
  }
}
