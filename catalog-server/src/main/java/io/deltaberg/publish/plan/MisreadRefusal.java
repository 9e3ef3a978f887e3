package io.deltaberg.publish.plan;

import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.datafile.Misreading;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.table.Remedies;
import io.deltaberg.table.UnservableColumnsException;
import io.deltaberg.table.UnservableException;
import io.deltaberg.translate.schema.SchemaHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The refusal of files that Iceberg readers would misread. */
final class MisreadRefusal {
  private static final int MAX_DESCRIBED = 10;
  private static final String UNSERVED = "a column that is not served";

  private MisreadRefusal() {}

  /**
   * @param files by path
   * @param bytes their size in all
   */
  static UnservableException of(
      String table, SchemaHistory history, Map<String, FooterSummary> files, long bytes) {
    Map<Misreading, Set<String>> columnsByKind = new TreeMap<>();
    for (FooterSummary footer : files.values()) {
      footer
          .misread()
          .forEach(
              (id, kind) -> {
                if (id == FileVerdict.WHOLE_FILE) {
                  columnsByKind.computeIfAbsent(kind, key -> new TreeSet<>()).add(UNSERVED);
                } else if (history.schema().findField(id) != null) {
                  columnsByKind
                      .computeIfAbsent(kind, key -> new TreeSet<>())
                      .add(history.outermostCollection(id));
                }
              });
    }
    Map<String, String> columns = new TreeMap<>();
    List<String> causes = new ArrayList<>();
    columnsByKind.forEach(
        (kind, names) -> {
          names.forEach(name -> columns.putIfAbsent(name, "has " + kind.description()));
          causes.add(
              "%s%s %s %s"
                  .formatted(
                      names.stream().limit(MAX_DESCRIBED).collect(Collectors.joining(", ")),
                      names.size() > MAX_DESCRIBED ? " and more" : "",
                      names.size() == 1 ? "has" : "have",
                      kind.description()));
        });
    String example = files.keySet().iterator().next();
    String reason =
        "Iceberg readers would misread %d of its data files, such as %s: %s"
            .formatted(files.size(), example, String.join("; ", causes));
    boolean repairable =
        columnsByKind.keySet().stream().allMatch(Misreading::isRepairable)
            && files.keySet().stream().noneMatch(LogPaths::isLocation);
    String remedy =
        repairable
            ? "Serve repaired copies (%d bytes) with %s"
                .formatted(bytes, Remedies.setting(table, "copy: when-needed"))
            : "Rewrite the files with a Delta writer";
    long copyBytes = repairable ? bytes : 0;
    return columns.containsKey(UNSERVED)
        ? new UnservableException(reason, remedy, copyBytes, null)
        : new UnservableColumnsException(
            reason,
            remedy
                + ", or serve the other columns with "
                + Remedies.excludeColumns(table, history.excludedColumns(), columns.keySet()),
            copyBytes,
            columns);
  }
}
