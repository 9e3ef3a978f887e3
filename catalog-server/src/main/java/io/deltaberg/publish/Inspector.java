package io.deltaberg.publish;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.HeapReservation;
import io.deltaberg.config.TableSettings;
import io.deltaberg.delta.commits.LogListing;
import io.deltaberg.delta.log.DeltaLog;
import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.Features;
import io.deltaberg.publish.facts.FactStore;
import io.deltaberg.publish.format.MetadataWriter;
import io.deltaberg.publish.format.Publication;
import io.deltaberg.publish.format.PublicationStore;
import io.deltaberg.publish.format.PublishedMetadata;
import io.deltaberg.publish.format.TranslationSettings;
import io.deltaberg.publish.plan.Plan;
import io.deltaberg.publish.plan.Planner;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.TableEvent;
import io.deltaberg.table.TableRefusedException;
import io.deltaberg.table.TableSource;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaWarnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plans a table's newest version without writing anything. */
final class Inspector {
  private static final int MAX_NAMED = 10;

  private Inspector() {}

  static Inspection inspect(TableSource given, HeapReservation heap) {
    LogDiff state = null;
    PublicationStore.Stored stored = new PublicationStore(given).load(null);
    Publication previous = stored.latest();
    List<TableEvent> events = previous == null ? List.of() : previous.events();
    try (DeltaLog log = new DeltaLog(given, heap)) {
      TableSource table = Publisher.inForce(given, previous);
      if (previous != null
          && Decision.of(
                      stored,
                      LogPosition.find(table, log, previous, null),
                      TranslationSettings.of(table.settings()),
                      null,
                      Long.MAX_VALUE)
                  .course()
              == Decision.Course.NEW_TABLE) {
        previous = null;
      }
      LogListing listing = PublishAttempt.listHistory(table, log, null);
      LogDiff whole = log.readTable(listing, listing.latest());
      state = whole;
      Plan plan =
          new Planner(table, previous, FactStore.Access.READ_ONLY).plan(List.of(whole), true);
      List<String> warnings = new ArrayList<>(SchemaWarnings.of(table.name(), plan.history()));
      readerErrors(table, plan).ifPresent(warnings::add);
      // What is published may know of more, from older versions and from files that have left.
      boolean served =
          previous != null
              && previous.deltaVersion() == whole.version()
              && previous.table().source().format() == MetadataWriter.FORMAT
              && plan.settings().accepts(previous.table());
      PublishedMetadata published = served ? requireNonNull(previous).table() : null;
      ReaderFit.Basis readers =
          published != null
              ? ReaderFit.Basis.of(table, published)
              : ReaderFit.Basis.of(
                  table, plan.history().schema(), plan.history().excludedColumns(), plan.traits());
      return new Inspection(
          whole.version(),
          whole.files().size(),
          bytes(whole),
          Features.names(whole.definition()),
          plan.formatVersion(),
          plan.copyBytes(),
          warnings,
          readers,
          published != null ? published.source().leftOut() : plan.leftOut(),
          events,
          null);
    } catch (UnservableException e) {
      TableRefusedException refusal = Publisher.refusal(given, e);
      return state == null
          ? new Inspection(-1, -1, -1, List.of(), -1, 0, List.of(), null, Map.of(), events, refusal)
          : new Inspection(
              state.version(),
              state.files().size(),
              bytes(state),
              Features.names(state.definition()),
              -1,
              e.copyBytes(),
              List.of(),
              null,
              Map.of(),
              events,
              refusal);
    }
  }

  /** Where copies are allowed, they are made for such files too. */
  private static Optional<String> readerErrors(TableSource table, Plan plan) {
    List<String> columns =
        plan.footers().verdicts().stream()
            .flatMap(verdict -> verdict.readerErrors().stream())
            .distinct()
            .sorted()
            .limit(MAX_NAMED)
            .toList();
    if (columns.isEmpty() || plan.settings().copy() != TableSettings.Copy.NEVER) {
      return Optional.empty();
    }
    return Optional.of(
        "Some Iceberg readers fail on how data files store %s. Serve copies that all can read with %s"
            .formatted(
                String.join(", ", columns), Remedies.setting(table.name(), "copy: when-needed")));
  }

  private static long bytes(LogDiff state) {
    return state.adds().stream().mapToLong(AddFile::size).sum();
  }
}
