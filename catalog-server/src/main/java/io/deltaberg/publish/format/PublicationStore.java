package io.deltaberg.publish.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.Storage;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The numbered metadata files of one table. Creating the next one is the only commit point. */
public final class PublicationStore {
  private static final Logger LOG = LoggerFactory.getLogger(PublicationStore.class);

  /**
   * Superseded files that outlast any burst of commits, for readers that have just been sent one.
   */
  private static final int RECENT = 64;

  /** Damaged files in a row that are passed over in search of the table's identity. */
  private static final int MAX_DAMAGED = 10;

  /**
   * What storage holds.
   *
   * @param highest 0 if there is no file
   * @param latest the highest that can be read, or else one from memory
   * @param damage why {@code latest} cannot be served as it is; null if it can
   */
  public record Stored(long highest, @Nullable Publication latest, @Nullable String damage) {
    public Stored damaged(String why) {
      return new Stored(highest, latest, why);
    }
  }

  private final TableSource table;
  private final Storage storage;
  private final OutputPaths own;

  public PublicationStore(TableSource table) {
    this.table = table;
    this.storage = table.storage();
    this.own = new OutputPaths(table.folder());
  }

  /** Whether a publication is still there, with none after it. */
  public boolean isLatest(Publication publication) {
    List<String> pair =
        List.of(publication.metadataLocation(), own.metadata(publication.number() + 1));
    return isLatest(
        publication,
        numbered(
            table
                .parallel()
                .map(pair, Parallel.forLooks(Locations.isLocal(table.folder())), storage::stat)
                .stream()
                .flatMap(Optional::stream)
                .toList()));
  }

  /** The same, going by files that have been listed. */
  public static boolean isLatest(Publication publication, NavigableMap<Long, FileInfo> files) {
    Map.Entry<Long, FileInfo> last = files.lastEntry();
    return last != null
        && last.getKey() == publication.number()
        && last.getValue().size() == publication.metadataJson().length;
  }

  /** Whether another publication has followed this one, in one storage call. */
  public boolean isSuperseded(Publication publication) {
    return storage.stat(own.metadata(publication.number() + 1)).isPresent();
  }

  public Stored load(@Nullable Publication cached) {
    NavigableMap<Long, FileInfo> files = list();
    long highest = files.isEmpty() ? 0 : files.lastKey();
    for (FileInfo file : files.descendingMap().values().stream().limit(MAX_DAMAGED).toList()) {
      long number = OutputPaths.number(file);
      String damage = number == highest ? null : "the newest metadata file was damaged";
      boolean known = cached != null && number == cached.number();
      if (cached != null && known && file.tag().equals(cached.seen().storedTag())) {
        return new Stored(highest, cached, damage);
      }
      Publication found = read(file).orElse(null);
      if (cached != null && found != null && found.isSameFile(cached)) {
        return new Stored(highest, cached.with(cached.seen().withStoredTag(file.tag())), damage);
      }
      if (cached != null
          && (found == null ? known : number < cached.number() && isSameTable(found, cached))) {
        break;
      }
      if (found != null) {
        return new Stored(
            highest,
            found,
            MetadataReader.isSound(found) ? damage : "the metadata file had been altered");
      }
    }
    return new Stored(
        cached == null ? highest : Math.max(highest, cached.number()),
        cached,
        "the metadata file was lost or damaged");
  }

  private static boolean isSameTable(Publication left, Publication right) {
    return left.table().uuid().equals(right.table().uuid())
        && left.table().updatedMillis() <= right.table().updatedMillis();
  }

  public Optional<Publication> read(FileInfo file) {
    byte[] bytes = storage.read(file.location());
    return MetadataReader.read(file.location(), bytes)
        .map(
            content ->
                new Publication(
                    OutputPaths.number(file),
                    file.location(),
                    bytes,
                    content,
                    Observations.ofFile(file.tag())));
  }

  /**
   * Empty if another publication got there first.
   *
   * @param ifNeverStored runs only if the content was never stored. Once it was, another replica
   *     may have built on its files, even though the result is empty
   */
  public Optional<Publication> create(
      long number, PublishedMetadata content, Runnable ifNeverStored) {
    byte[] bytes = MetadataWriter.write(content);
    String location = own.metadata(number);
    // A retried request can lose to its own first attempt.
    if (!storage.create(location, Content.of(bytes))
        && !Arrays.equals(bytes, storage.read(location))) {
      ifNeverStored.run();
      return Optional.empty();
    }
    NavigableMap<Long, FileInfo> files =
        table.parallel().alongside(this::list, () -> tryToPointHintAt(number));
    if (files.higherKey(number) != null) {
      // Others are ahead; the number may have been free only because it was cleaned away.
      tryToPointHintAt(files.lastKey());
      return Optional.empty();
    }
    if (files.size() > 2 * RECENT) {
      thin(files.headMap(number - RECENT, true));
    }
    String tag = files.containsKey(number) ? files.get(number).tag() : "";
    return Optional.of(new Publication(number, location, bytes, content, Observations.ofFile(tag)));
  }

  private void tryToPointHintAt(long number) {
    try {
      pointHintAt(number);
    } catch (StorageException e) {
      // The table is published. Some stores limit writes to one name, and clean-up mends the hint.
      LOG.debug("Could not update the version hint of {}", table.name(), e);
    }
  }

  void pointHintAt(long number) {
    storage.put(own.versionHint(), Content.of(Long.toString(number).getBytes(UTF_8)));
  }

  /** A crash or a slower replica can leave the hint behind. */
  public void mendHint(long number) {
    if (!hint().equals(Long.toString(number))) {
      pointHintAt(number);
    }
  }

  private String hint() {
    try {
      return new String(storage.read(own.versionHint(), 0, 32), UTF_8);
    } catch (MissingFileException none) {
      return "";
    }
  }

  public NavigableMap<Long, FileInfo> list() {
    return numbered(storage.list(own.metadataFolder(), null).files());
  }

  private static NavigableMap<Long, FileInfo> numbered(List<FileInfo> listed) {
    NavigableMap<Long, FileInfo> files = new TreeMap<>();
    listed.forEach(file -> files.put(OutputPaths.number(file), file));
    files.remove(0L);
    return files;
  }

  /**
   * Deletes superseded files, except the last of each eighth of the grace period. Those tell
   * clean-up what was in use a grace period ago.
   */
  public void thin(SortedMap<Long, FileInfo> superseded) {
    long period = Math.max(1, table.settings().gracePeriod().toMillis() / 8);
    Map<Long, FileInfo> lastOfPeriod = new HashMap<>();
    superseded.values().forEach(file -> lastOfPeriod.put(file.modifiedMillis() / period, file));
    List<FileInfo> spare = new ArrayList<>(superseded.values());
    spare.removeAll(new HashSet<>(lastOfPeriod.values()));
    table.parallel().forEach(spare, Parallel.CALLS, file -> storage.delete(file.location()));
  }
}
