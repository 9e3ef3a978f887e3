package io.deltaberg.conformance.spark;

import io.deltaberg.conformance.spark.MatrixReader.Request;
import io.deltaberg.readers.ReaderFault.Effect;
import io.deltaberg.readers.Trait;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;

/**
 * One table under one server's settings: what a reader is asked about it, and how its answers are
 * judged.
 *
 * @param traits those that the server finds in the table
 */
record MatrixCell(
    Server server, String table, Rows rows, List<ColumnFilter> filters, Set<Trait> traits) {

  /** A larger table is only filtered, since its rows would take minutes to pass through JSON. */
  private static final int MAX_SCANNED_ROWS = 100_000;

  enum Outcome {
    EXACT,
    /** To this reader, which would misread it. */
    REFUSED,
    /** With an error of the reader's own. */
    FAILS,
    WRONG
  }

  record Result(Outcome outcome, String detail) {}

  /** For a table that the server serves. */
  static MatrixCell of(Server server, DeltaFolder table, Rows rows) {
    TableMetadata metadata = server.metadata(table);
    Set<String> partitionColumns =
        metadata.spec().fields().stream()
            .map(PartitionField::sourceId)
            .map(metadata.schema()::findColumnName)
            .collect(Collectors.toSet());
    return new MatrixCell(
        server, table.name(), rows, ColumnFilter.on(rows, partitionColumns), server.traits(table));
  }

  List<Request> requests(boolean vectorized) {
    Request filtered = new Request(server, table, filters, vectorized);
    return isScanned()
        ? List.of(filtered, new Request(server, table, List.of(), vectorized))
        : List.of(filtered);
  }

  private boolean isScanned() {
    return rows.rows().size() <= MAX_SCANNED_ROWS;
  }

  /** Takes the answers to {@link #requests} from an iterator. */
  Result judge(Iterator<Answer> answers) {
    List<String> wrong = new ArrayList<>();
    Answer filtered = answers.next();
    String error = filtered.error();
    if (error == null) {
      filtered.differenceFrom(filters).ifPresent(wrong::add);
    }
    if (isScanned()) {
      Answer scanned = answers.next();
      if (scanned.error() == null) {
        scanned.differenceFrom(rows).ifPresent(wrong::add);
      } else {
        error = scanned.error();
      }
    }
    if (!wrong.isEmpty()) {
      return new Result(Outcome.WRONG, String.join("; ", wrong));
    } else if (error == null) {
      return new Result(Outcome.EXACT, "");
    }
    // Every refusal names the setting that lifts it.
    return new Result(error.contains("accept-misreads") ? Outcome.REFUSED : Outcome.FAILS, error);
  }

  /** A refusal or an error is allowed only if the table of faults accounts for it. */
  boolean isExactOrKnown(MatrixReader reader, Outcome outcome) {
    return switch (outcome) {
      case EXACT -> true;
      case REFUSED -> meetsFault(reader, Effect.MISREADS);
      case FAILS -> meetsFault(reader, Effect.FAILS);
      case WRONG -> false;
    };
  }

  private boolean meetsFault(MatrixReader reader, Effect effect) {
    return Stream.of(reader.known(), reader.known().loadsAs())
        .flatMap(known -> MatrixReader.faults(known).stream())
        .anyMatch(fault -> fault.effect() == effect && traits.contains(fault.trait()));
  }
}
