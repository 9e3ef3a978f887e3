package io.deltaberg.directory;

import io.deltaberg.delta.commits.CommitSource;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.table.TableRefusedException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The names of one warehouse's Delta tables, and where each table is. Thread-safe.
 *
 * <p>Clients drop a table that is reported missing. So a directory that cannot reach its source of
 * names throws {@code StorageException}, and never answers "missing" or gives a short listing. A
 * table that the settings exclude is missing in every answer.
 */
public interface TableDirectory extends AutoCloseable {

  /**
   * Where a table is. Every load calls this, so a name that was found before is answered from
   * memory. That a name is missing is never remembered for longer than the directory documents.
   *
   * @throws TableRefusedException if the table exists but must not be served
   */
  Optional<ResolvedTable> resolve(TableIdentifier name);

  /** Like {@link #resolve}, but it asks the source of names again and remembers the new answer. */
  Optional<ResolvedTable> resolveAgain(TableIdentifier name);

  /**
   * The name that a caller may mean by one that is missing. It asks nobody, so that name may be
   * missing too. Every other method knows a table only under the name that is listed, which keeps a
   * second spelling from escaping the grants, exclusions and settings of the first.
   */
  Optional<TableIdentifier> listedSpelling(TableIdentifier asked);

  /** The same for a namespace. */
  Optional<Namespace> listedSpelling(Namespace asked);

  /** Who knows a table's latest commit. That is its log's folder, unless a catalog manages it. */
  default CommitSource commits(ResolvedTable table, LogFolder folder) {
    return folder;
  }

  /** Asks the source of names. A refused table exists. */
  default boolean tableExists(TableIdentifier name) {
    try {
      return resolveAgain(name).isPresent();
    } catch (TableRefusedException refused) {
      return true;
    }
  }

  /**
   * Tells the directory that a load found no Delta log at a location that it gave. It forgets what
   * it knew of the table. If this returns, the table may be reported missing.
   *
   * @throws io.deltaberg.storage.StorageException if the log may only be out of reach
   * @throws TableRefusedException if the table has a name even without a log
   */
  void noteNoLog(TableIdentifier name, String location);

  /** The table whose folder is, or holds, a canonical location. */
  Optional<TableIdentifier> tableAt(String location);

  boolean namespaceExists(Namespace namespace);

  /** What a catalog says about a namespace that exists. */
  default Optional<String> comment(Namespace namespace) {
    return Optional.empty();
  }

  /**
   * The namespaces directly below one, or below the empty namespace, in name order.
   *
   * @throws org.apache.iceberg.exceptions.NoSuchNamespaceException if the parent is missing
   */
  List<Namespace> listNamespaces(Namespace parent);

  /**
   * The tables directly in a namespace, refused ones included, in name order.
   *
   * @throws org.apache.iceberg.exceptions.NoSuchNamespaceException if the namespace is missing
   */
  List<TableIdentifier> listTables(Namespace namespace);

  /** Every table, and what was skipped. Their names are then known from memory. */
  Discovery discover();

  /**
   * Tables that have no name because they lie inside a served one. It may list much of the table's
   * folder, so only a report should ask.
   */
  default List<Discovery.Skipped> tablesInside(String location) {
    return List.of();
  }

  /** Releases the directory's own clients. The storage that it was given stays open. */
  @Override
  default void close() {}
}
