package io.deltaberg.directory.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.deltaberg.delta.commits.RatifiedCommits;
import io.deltaberg.delta.commits.RatifiedCommits.StagedCommit;
import io.deltaberg.directory.metastore.MetastoreTable;
import io.deltaberg.table.NoDeltaTableException;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Asks Unity for a table's ratified commits, through its Delta API or that API's preview. */
final class DeltaCommitsApi {
  private final UnityApi api;
  private final String catalog;

  /** Whether the server has version 1.0 of the Delta API; null until it has been asked. */
  private volatile @Nullable Boolean hasVersion1;

  DeltaCommitsApi(UnityApi api, String catalog) {
    this.api = api;
    this.catalog = catalog;
  }

  /**
   * Empty if Unity does not manage the table's commits.
   *
   * @throws NoDeltaTableException if the name no longer stands for this table
   */
  Optional<RatifiedCommits> ratified(MetastoreTable table) {
    Boolean known = hasVersion1;
    boolean version1 = known != null ? known : negotiate();
    hasVersion1 = version1;
    return version1 ? load(table) : preview(table);
  }

  private boolean negotiate() {
    UnityReply reply = api.get("/delta/v1/config?catalog={}&protocol-versions=1.0", catalog);
    return reply.status() != 404
        && reply.status() != 400
        && UnityReply.text(reply.json(), "protocol-version").startsWith("1.");
  }

  private Optional<RatifiedCommits> load(MetastoreTable table) {
    JsonNode loaded =
        body(
            api.get(
                "/delta/v1/catalogs/{}/schemas/{}/tables/{}",
                catalog,
                table.schema(),
                table.name()),
            table);
    JsonNode metadata = loaded.path("metadata");
    if (!UnityReply.text(metadata, "table-uuid").equalsIgnoreCase(table.id())) {
      throw gone(table);
    }
    if (!TableRecords.isCatalogManaged(metadata.path("table-type"), metadata.path("properties"))) {
      return Optional.empty();
    }
    NavigableMap<Long, StagedCommit> staged = new TreeMap<>();
    collect(loaded, "file-name", "file-size", staged);
    return Optional.of(checked(UnityReply.number(loaded, "latest-table-version"), staged));
  }

  /** The preview may cut its list short. */
  private Optional<RatifiedCommits> preview(MetastoreTable table) {
    NavigableMap<Long, StagedCommit> staged = new TreeMap<>();
    for (long start = 0; ; start = staged.lastKey() + 1) {
      JsonNode request =
          JsonNodeFactory.instance
              .objectNode()
              .put("table_id", table.id())
              .put("table_uri", table.location())
              .put("start_version", start);
      JsonNode page = body(api.send("GET", "/delta/preview/commits", request), table);
      // Early servers give -1 for a table that has only its first commit.
      long latest = Math.max(0, UnityReply.number(page, "latest_table_version"));
      NavigableMap<Long, StagedCommit> more = new TreeMap<>();
      collect(page, "file_name", "file_size", more);
      if (more.isEmpty() || more.firstKey() > start) {
        // Whatever came before has been published, perhaps between two pages.
        staged.clear();
      }
      staged.putAll(more);
      if (more.isEmpty() || more.lastKey() >= latest || more.lastKey() < start) {
        return Optional.of(checked(latest, staged));
      }
    }
  }

  private JsonNode body(UnityReply reply, MetastoreTable table) {
    if (reply.saysMissing()) {
      throw gone(table);
    }
    if (reply.status() != 200) {
      // The server may have been replaced by one with the other API.
      hasVersion1 = null;
    }
    return reply.json();
  }

  private static void collect(
      JsonNode reply, String nameField, String sizeField, NavigableMap<Long, StagedCommit> into) {
    for (JsonNode commit : UnityReply.list(reply, "commits")) {
      StagedCommit file =
          new StagedCommit(
              UnityReply.text(commit, nameField), UnityReply.number(commit, sizeField));
      if (into.put(UnityReply.number(commit, "version"), file) != null) {
        throw UnityReply.nonsense("it has two commits for one version");
      }
    }
  }

  private static RatifiedCommits checked(long latest, NavigableMap<Long, StagedCommit> staged) {
    try {
      return new RatifiedCommits(latest, staged);
    } catch (IllegalArgumentException e) {
      throw UnityReply.nonsense(String.valueOf(e.getMessage()));
    }
  }

  private static NoDeltaTableException gone(MetastoreTable table) {
    return new NoDeltaTableException(String.valueOf(table.location()));
  }
}
