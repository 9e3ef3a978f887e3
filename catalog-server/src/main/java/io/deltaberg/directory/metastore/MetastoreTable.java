package io.deltaberg.directory.metastore;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A catalog's record of one table, of any kind.
 *
 * @param id the catalog's own, if it gives one
 * @param location plain text with a scheme, not percent-encoded. Tables that are not served give
 *     theirs too, so that no credential for another table covers it
 * @param catalogManaged whether the catalog, and not the log, says which commit is the latest
 */
public record MetastoreTable(
    String schema,
    String name,
    @Nullable String id,
    @Nullable String location,
    @Nullable String comment,
    boolean catalogManaged,
    Verdict verdict) {

  public static final Verdict SERVED = new Served();

  /** What the record alone says about serving the table. */
  public sealed interface Verdict {}

  /** A Delta table that the catalog lets us read. Its location has yet to be checked. */
  record Served() implements Verdict {}

  /** A Delta table that is listed, but never loaded or vended. */
  public record Refused(String reason, String remedy) implements Verdict {}

  /** No Delta table. The reason completes "skipped because". */
  public record NotListed(String reason) implements Verdict {}

  boolean isListed() {
    return !(verdict instanceof NotListed);
  }

  List<String> path() {
    return List.of(schema, name);
  }

  String dottedName() {
    return schema + "." + name;
  }
}
