package io.deltaberg.conformance.spark;

import io.deltaberg.conformance.spark.MatrixReader.Request;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.readers.ReaderFault.Effect;
import io.deltaberg.readers.Trait;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;

/**
 * One table under one server's settings: what a reader is asked about it, and how its answers are
 * judged.
 *
 * @param traits those that the server finds in the table
 */
record MatrixCell(
    MatrixReader reader,
    Server server,
    String table,
    Rows rows,
    List<ColumnFilter> filters,
    Set<Trait> traits) {

  /** A larger table is only filtered, since its rows would take minutes to pass through JSON. */
  private static final int MAX_SCANNED_ROWS = 100_000;

  enum Outcome {
    EXACT,
    /** To this reader, for a trait that it would misread. */
    REFUSED,
    /** With an error of the reader's own. */
    FAILS,
    WRONG
  }

  record Result(Outcome outcome, String detail) {}

  /** For a table that the server serves. */
  static MatrixCell of(MatrixReader reader, Server server, DeltaFolder table, Rows rows) {
    TableMetadata metadata = server.metadata(table);
    Set<String> partitionColumns =
        metadata.spec().fields().stream()
            .map(PartitionField::sourceId)
            .map(metadata.schema()::findColumnName)
            .collect(Collectors.toSet());
    return new MatrixCell(
        reader,
        server,
        table.name(),
        rows,
        ColumnFilter.on(rows, partitionColumns, reader),
        server.traits(table));
  }

  List<Request> requests(boolean unadjusted) {
    List<Request> requests = new ArrayList<>();
    if (!filters.isEmpty()) {
      requests.add(new Request(server, table, filters, unadjusted));
    }
    if (isScanned()) {
      requests.add(new Request(server, table, List.of(), unadjusted));
    }
    return requests;
  }

  private boolean isScanned() {
    return rows.rows().size() <= MAX_SCANNED_ROWS;
  }

  /** Takes the answers to {@link #requests} from an iterator. */
  Result judge(Iterator<Answer> answers) {
    List<String> wrong = new ArrayList<>();
    Answer filtered = filters.isEmpty() ? new Answer(List.of(), null) : answers.next();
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
    boolean refused =
        error.contains(reader.refusalText())
            && meetsFault(reader.known().loadsAs(), Effect.MISREADS);
    return new Result(refused ? Outcome.REFUSED : Outcome.FAILS, error);
  }

  /** An error or a wrong value is allowed only if {@code inspect} would have foretold it. */
  boolean isExactOrKnown(Outcome outcome) {
    return switch (outcome) {
      case EXACT, REFUSED -> true;
      case FAILS -> meetsFault(reader.known(), Effect.FAILS);
      // The server cannot refuse a table to a reader that does not name itself.
      case WRONG ->
          MatrixReader.faults(reader.known()).stream()
              .anyMatch(
                  fault ->
                      fault.effect() == Effect.MISREADS
                          && !fault.isRefused()
                          && traits.contains(fault.trait()));
    };
  }

  private boolean meetsFault(KnownReader known, Effect effect) {
    return MatrixReader.faults(known).stream()
        .anyMatch(fault -> fault.effect() == effect && traits.contains(fault.trait()));
  }
}
