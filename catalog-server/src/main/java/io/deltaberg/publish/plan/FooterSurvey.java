package io.deltaberg.publish.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import io.deltaberg.concurrent.Parallel;
import io.deltaberg.config.TableSettings;
import io.deltaberg.datafile.FileJudge;
import io.deltaberg.datafile.FileTraits;
import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.datafile.ValueScans;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.log.StatsSpool;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.parquet.FileFacts;
import io.deltaberg.parquet.FooterReader;
import io.deltaberg.parquet.MalformedParquetException;
import io.deltaberg.publish.facts.FactStore;
import io.deltaberg.publish.facts.StoredFacts;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.OpenSequence;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.FileMetrics;
import io.deltaberg.translate.values.MetricsCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Gets the facts of every file that a run of changes adds, from stored segments or else from the
 * file's footer, and has them judged. Facts pass through one file at a time; only summaries stay.
 */
public final class FooterSurvey {
  /** An object store gives this many in one round trip. */
  private static final int FEW_FOOTERS = 100;

  /** Reading this much of the segments costs about as much as reading one footer. */
  private static final long SEGMENT_BYTES_PER_FOOTER = 64 << 10;

  /** About as many files' facts fit in that. */
  private static final long STORED_FILES_PER_FOOTER = 500;

  private final TableSource table;
  private final TranslationSettings settings;
  private final FactStore store;
  private final List<LogDiff> changes;
  private final AddedFiles added;
  private final String tableId;
  private final LogPaths paths;
  private final FooterReader reader;
  private final FileJudge judge;
  private final FileTraits traits;
  private final TraitTally tally;
  private final @Nullable StatsSpool spool;
  private final Semaphore scanTurns = new Semaphore(Parallel.MIXED);
  private final IdentityHashMap<LogDiff, FileJudge.Partitioning> partitionings =
      new IdentityHashMap<>();

  /** By the number of a path's last addition. */
  private final AtomicReferenceArray<@Nullable FooterSummary> summaries;

  /** Likewise, the spool's handle of the encoded metrics that were found to hold, or zero. */
  private final AtomicLongArray metrics;

  /** Each verdict met, with the summary that its ordinary files share. Keys go by identity. */
  private final Map<FileVerdict, FooterSummary> shared = new MapMaker().weakKeys().makeMap();

  FooterSurvey(
      TableSource table,
      TranslationSettings settings,
      SchemaHistory history,
      List<LogDiff> changes,
      FactStore store,
      TraitTally tally,
      @Nullable StatsSpool spool) {
    this.spool = spool;
    this.tally = tally;
    this.traits = new FileTraits(history, tally::isSettled);
    this.table = table;
    this.settings = settings;
    this.store = store;
    this.changes = changes;
    this.added = new AddedFiles(changes);
    this.tableId = history.latest().metadata().id();
    this.paths = new LogPaths(table.location());
    this.reader = new FooterReader(table.storage(), store.layouts());
    this.judge =
        new FileJudge(
            history,
            settings.partitionTimeZone() == null ? null : settings.zone(),
            settings.copy());
    this.summaries = new AtomicReferenceArray<>(added.size());
    this.metrics = new AtomicLongArray(added.size());
    for (LogDiff change : changes) {
      partitionings.put(change, judge.partitioning(change.definition()));
    }
  }

  /**
   * @param skipped paths that must not be opened
   * @param publishedFiles how many files the table has before these changes
   * @param onUnreadable is told of each addition of a file that is not Parquet, on any thread
   */
  void run(
      Set<String> skipped,
      long publishedFiles,
      BiConsumer<AddedFile, UnservableException> onUnreadable) {
    int files = (int) added.distinct().count();
    table.progress().start(files);
    try {
      if (files > 0 && isWorthSearching(files, publishedFiles)) {
        AtomicInteger left = new AtomicInteger(files);
        store.search(
            changes.get(0).isComplete() ? Long.MAX_VALUE : files * SEGMENT_BYTES_PER_FOOTER,
            () -> left.get() == 0,
            stored -> {
              if (adopt(stored)) {
                left.decrementAndGet();
                table.progress().advance();
              }
            });
      }
      int[] unknown =
          unchecked().filter(number -> !skipped.contains(added.file(number).path())).toArray();
      new FooterSchedule(table, added)
          .forEach(
              Ints.asList(unknown),
              (number, sequence) -> {
                open(number, sequence, onUnreadable);
                table.progress().advance();
              });
    } finally {
      table.progress().finish();
    }
  }

  /**
   * A few footers are read in one round trip, and a search takes two. So a small catch-up searches
   * only if it seems to add files again, and the table's facts are few.
   */
  private boolean isWorthSearching(int files, long publishedFiles) {
    if (files > FEW_FOOTERS || changes.get(0).isComplete()) {
      return true;
    }
    return publishedFiles <= files * STORED_FILES_PER_FOOTER
        && changes.stream().anyMatch(FooterSurvey::seemsToAddAgain);
  }

  private static boolean seemsToAddAgain(LogDiff change) {
    return !change.isDataChange()
        || change.operation().equals("RESTORE")
        || change.adds().stream().anyMatch(file -> file.deletionVector() != null);
  }

  /** Whether the facts were those of a file that still needed them. */
  private boolean adopt(StoredFacts stored) {
    int number = added.find(stored.pathHash(), each -> stored.describes(tableId, added.file(each)));
    if (number < 0 || summaries.get(number) != null) {
      return false;
    }
    ValueScans scans = ValueScans.stored(stored.scans());
    Examined examined = examine(added.additions(number), stored.facts(), scans);
    // New statistics that do not fit the facts may be those of another file of the same name.
    boolean doubtful =
        !examined.summary().trustStatistics() && !stored.wasReadFor(added.file(number));
    return !doubtful && !scans.isIncomplete() && accept(number, examined);
  }

  private void open(
      int number, OpenSequence sequence, BiConsumer<AddedFile, UnservableException> onUnreadable) {
    List<AddedFile> additions = added.additions(number);
    AddFile file = additions.get(0).file().withStatsFetched();
    additions.set(0, new AddedFile(file, additions.get(0).change()));
    String location = paths.location(file.path());
    try {
      FileFacts facts =
          reader.read(location, file.size(), file.partitionValues().keySet(), sequence);
      ValueScans scans =
          ValueScans.of(new ValueScans.Source(table.storage(), location, facts.size(), scanTurns));
      accept(number, examine(additions, facts, scans));
      store.add(StoredFacts.of(tableId, file, facts, scans.results()));
    } catch (MissingFileException missing) {
      summaries.set(number, null);
    } catch (MalformedParquetException e) {
      UnservableException refusal =
          new UnservableException(
              "the data file %s is not readable Parquet (%s)".formatted(location, e.getMessage()),
              e.remedy(),
              0,
              e);
      additions.forEach(addition -> onUnreadable.accept(addition, refusal));
    }
  }

  /**
   * @param logged what the last addition says about the file
   * @param traits of each addition that has any
   */
  private record Examined(
      FooterSummary summary,
      long rows,
      FileMetrics logged,
      List<Map.Entry<AddedFile, List<FileTraits.Found>>> traits) {}

  /** Whether the file still lacked a summary. */
  private boolean accept(int number, Examined examined) {
    boolean first = summaries.compareAndSet(number, null, examined.summary());
    if (first) {
      examined.traits().forEach(each -> tally.add(each.getKey(), each.getValue()));
      if (spool != null && examined.summary().trustStatistics()) {
        ByteBuffer encoded = MetricsCodec.encode(examined.rows(), examined.logged());
        metrics.set(number, encoded.remaining() > StatsSpool.MAX_LENGTH ? 0 : spool.add(encoded));
      }
    }
    return first;
  }

  private Examined examine(List<AddedFile> additions, FileFacts facts, ValueScans scans) {
    List<FileJudge.Judgement> judgements = new ArrayList<>(additions.size());
    for (AddedFile addition : additions) {
      judgements.add(judge.judge(addition.file(), partitioning(addition), facts, scans));
    }
    FooterSummary summary = summarize(additions, judgements, facts);
    boolean copied = summary.isCopied(additions.get(0).file(), settings.copy());
    List<Map.Entry<AddedFile, List<FileTraits.Found>>> found = new ArrayList<>();
    for (int i = 0; i < additions.size(); i++) {
      AddedFile addition = additions.get(i);
      FileJudge.Judgement served =
          new FileJudge.Judgement(
              summary.verdict(), summary.trustStatistics(), judgements.get(i).logged());
      List<FileTraits.Found> own =
          traits.of(
              new FileTraits.Subject(
                  addition.file(), partitioning(addition), facts, served, copied),
              scans);
      if (!own.isEmpty()) {
        found.add(Map.entry(addition, own));
      }
    }
    return new Examined(summary, facts.rows(), judgements.get(0).logged(), found);
  }

  private FileJudge.Partitioning partitioning(AddedFile addition) {
    return requireNonNull(partitionings.get(addition.change()));
  }

  /** One summary serves every addition of a path, so it takes the worst of them. */
  private FooterSummary summarize(
      List<AddedFile> additions, List<FileJudge.Judgement> judgements, FileFacts facts) {
    FileVerdict verdict = null;
    boolean logHolds = true;
    boolean asLogged = true;
    for (int i = 0; i < additions.size(); i++) {
      AddFile file = additions.get(i).file();
      FileJudge.Judgement judgement = judgements.get(i);
      if (verdict == null || judgement.verdict().misread().size() > verdict.misread().size()) {
        verdict = judgement.verdict();
      }
      logHolds &= judgement.logHolds();
      asLogged &= file.size() == facts.size() && file.rows() == facts.rows();
    }
    FooterSummary ordinary = shared.computeIfAbsent(requireNonNull(verdict), this::ordinary);
    boolean repeat = LogPaths.isRepeat(additions.get(0).file().path());
    return logHolds && asLogged && !repeat
        ? ordinary
        : new FooterSummary(
            facts.size(), facts.rows(), logHolds, verdict, repeat || ordinary.needsCopy());
  }

  private FooterSummary ordinary(FileVerdict verdict) {
    boolean needsIds = settings.copy().givesAllIds() && verdict.lacksSomeId();
    boolean needsRewrite =
        settings.copy() == TableSettings.Copy.PORTABLE && !verdict.repair().keepsData();
    boolean helps =
        settings.copy() != TableSettings.Copy.NEVER && !verdict.readerErrors().isEmpty();
    return new FooterSummary(
        -1, -1, true, verdict, needsIds || needsRewrite || helps || !verdict.misread().isEmpty());
  }

  /** Null if the file is missing or unreadable, or no change adds it. */
  public @Nullable FooterSummary get(String path) {
    int number = added.find(path);
    return number < 0 ? null : summaries.get(number);
  }

  /**
   * @param summary as {@link #get} gives it
   * @param metrics what the log says about the file, encoded, if that was kept when it was checked
   */
  public record Checked(@Nullable FooterSummary summary, @Nullable ByteBuffer metrics) {}

  public Checked checked(AddFile file) {
    int number = added.find(file.path());
    if (number < 0) {
      return new Checked(null, null);
    }
    long handle = added.file(number).equals(file) ? metrics.get(number) : 0;
    return new Checked(
        summaries.get(number),
        handle == 0 ? null : ByteBuffer.wrap(requireNonNull(spool).get(handle)));
  }

  /** The partition values of a file that one of the changes adds. */
  public StructLike partition(AddedFile addition) {
    LogDiff change = addition.change();
    return judge.partitioning(change.definition()).values().of(addition.file().partitionValues());
  }

  /** The distinct verdicts, each with its layout. */
  public List<FileVerdict> verdicts() {
    Set<FileVerdict> used = Sets.newIdentityHashSet();
    added
        .distinct()
        .mapToObj(summaries::get)
        .filter(Objects::nonNull)
        .forEach(summary -> used.add(summary.verdict()));
    return List.copyOf(used);
  }

  /**
   * Stores the facts that do not fill a segment. It is apart so that other writes can overlap it.
   */
  public void storeRemainingFacts() {
    store.flush();
  }

  /** For each file without a summary, its additions, newest first. */
  Stream<List<AddedFile>> withoutSummary() {
    return unchecked().mapToObj(added::additions);
  }

  /** Visits each addition of the files that need a copy. */
  void forEachNeedingCopy(BiConsumer<AddedFile, FooterSummary> visitor) {
    added
        .distinct()
        .forEach(
            number -> {
              FooterSummary summary = summaries.get(number);
              if (summary != null && summary.needsCopy()) {
                added.additions(number).forEach(addition -> visitor.accept(addition, summary));
              }
            });
  }

  private IntStream unchecked() {
    return added.distinct().filter(number -> summaries.get(number) == null);
  }
}
