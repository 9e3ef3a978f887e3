package io.deltaberg.directory.metastore;

import io.deltaberg.delta.commits.CommitSource;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.storage.Storage;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The calls to one outside catalog. A client keeps no answers. Thread-safe.
 *
 * <p>A catalog that is down, throttling or talking nonsense makes a call throw {@link
 * MetastoreUnavailableException}. One that will not show a schema or table to our identity makes it
 * throw {@code StorageDeniedException}. No message holds a secret.
 */
public interface MetastoreClient extends AutoCloseable {
  /** The size of a client's pool of connections, and so the most calls that it makes at once. */
  int CONNECTIONS = 8;

  /**
   * Part of a listing, which may be empty although more follows.
   *
   * @param next the token of the next page; null or empty after the last
   */
  record Page<T>(List<T> items, @Nullable String next) {}

  /**
   * A schema, or database.
   *
   * @param notListed why it is no namespace, completing "skipped because"; null if it is one
   */
  record Schema(String name, @Nullable String comment, @Nullable String notListed) {}

  /** Whether the catalog keeps names in lower case, and finds them in any. Makes no call. */
  default boolean ignoresCase() {
    return false;
  }

  /** For a catalog whose listing leaves comments out, this is a call. */
  default Optional<String> comment(Schema schema) {
    return Optional.ofNullable(schema.comment());
  }

  /** The first page has no token. */
  Page<Schema> schemas(@Nullable String token);

  /** Tables of every kind. Empty if the catalog says that the schema does not exist. */
  Optional<Page<MetastoreTable>> tables(String schema, @Nullable String token);

  /**
   * The table that the catalog matches with this name, under the catalog's own spelling. Empty only
   * if the catalog says that there is none, or if no table can have such a name.
   */
  Optional<MetastoreTable> table(String schema, String name);

  /**
   * The last check before a table is served, made once for each answer of the catalog that a load
   * uses. A listing never makes it.
   *
   * @param location canonical, and allowed
   * @param own reads and writes under the server's identity
   * @return what reads the table and writes our folder for it. It stays in use for as long as the
   *     table keeps its name, location and id, so it must renew its own credentials
   * @throws UnservableException if the catalog denies access to the table's files
   */
  default Storage admit(MetastoreTable table, String location, Storage own) {
    return own;
  }

  /** Who knows an admitted table's latest commit. Makes no call. */
  default CommitSource commits(MetastoreTable table, LogFolder folder) {
    return folder;
  }

  @Override
  void close();
}
