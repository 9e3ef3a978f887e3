package io.deltaberg.directory.unity;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.collect.ObjectArrays;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.delta.commits.CatalogCommits;
import io.deltaberg.delta.commits.CommitSource;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.delta.commits.ManagingCatalog;
import io.deltaberg.delta.commits.RatifiedCommits;
import io.deltaberg.directory.metastore.MetastoreClient;
import io.deltaberg.directory.metastore.MetastoreTable;
import io.deltaberg.storage.Storage;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One catalog of a Unity Catalog server. It never changes anything there. */
public final class UnityClient implements MetastoreClient {
  private static final Set<String> SKIPPED_CATALOGS =
      Set.of(
          "DELTASHARING_CATALOG",
          "FOREIGN_CATALOG",
          "SYSTEM_CATALOG",
          "INTERNAL_CATALOG",
          "MANAGED_ONLINE_CATALOG");

  /** Unity allows no other names, and a dot or a slash would change what a URL asks for. */
  private static final Pattern POSSIBLE_NAME = Pattern.compile("[^./ \\p{Cntrl}]{1,255}");

  private static final Pattern PLAIN_NAME = Pattern.compile("\\w+");

  private final String catalog;
  private final UnityApi api;
  private final TemporaryCredentials credentials;
  private final DeltaCommitsApi commits;

  /** Null until it has been asked for. A catalog's type never changes. */
  private volatile @Nullable String catalogType;

  /** Makes no call. */
  public UnityClient(CatalogSettings settings, InstantSource clock) {
    this.catalog = requireNonNull(settings.name());
    this.api = new UnityApi(settings, clock);
    this.credentials = new TemporaryCredentials(api, clock);
    this.commits = new DeltaCommitsApi(api, catalog);
  }

  @Override
  public Page<Schema> schemas(@Nullable String token) {
    String skipped = whyCatalogIsSkipped();
    return page(
        listing("/schemas?catalog_name={}", token, catalog),
        "schemas",
        record ->
            new Schema(
                UnityReply.text(record, "name"),
                record.path("comment").textValue(),
                skipped != null ? skipped : whySchemaIsSkipped(record)));
  }

  private static @Nullable String whySchemaIsSkipped(JsonNode record) {
    return record.path("browse_only").asBoolean()
        ? "the server's identity may only browse it"
        : null;
  }

  @Override
  public Optional<Page<MetastoreTable>> tables(String schema, @Nullable String token) {
    String skipped = whyCatalogIsSkipped();
    // Columns are not omitted, because they carry the masks.
    UnityReply reply =
        listing(
            "/tables?catalog_name={}&schema_name={}&include_manifest_capabilities=true",
            token,
            catalog,
            schema);
    return reply.saysMissing()
        ? Optional.empty()
        : Optional.of(page(reply, "tables", record -> TableRecords.read(record, skipped)));
  }

  @Override
  public Optional<MetastoreTable> table(String schema, String name) {
    if (!POSSIBLE_NAME.matcher(schema).matches() || !POSSIBLE_NAME.matcher(name).matches()) {
      return Optional.empty();
    }
    String skipped = whyCatalogIsSkipped();
    UnityReply reply =
        api.get("/tables/{}.{}.{}?include_manifest_capabilities=true", catalog, schema, name);
    boolean impossible = reply.isRejection(400) && !PLAIN_NAME.matcher(schema + name).matches();
    if (reply.saysMissing() || impossible) {
      return Optional.empty();
    }
    MetastoreTable found = TableRecords.read(reply.json(), skipped);
    // Databricks ignores case, and takes backticks for quotes.
    String asked = (schema + "." + name).replace("`", "");
    if (!asked.equalsIgnoreCase((found.schema() + "." + found.name()).replace("`", ""))) {
      throw UnityReply.nonsense("it describes another table than was asked for");
    }
    return Optional.of(found);
  }

  /** Databricks does, and only Databricks gives its catalogs a type. */
  @Override
  public boolean ignoresCase() {
    return !Strings.isNullOrEmpty(catalogType);
  }

  @Override
  public Storage admit(MetastoreTable table, String location, Storage own) {
    return credentials.admit(requireNonNull(table.id()), location, own);
  }

  @Override
  public CommitSource commits(MetastoreTable table, LogFolder folder) {
    return new CatalogCommits(new TableManager(table), folder);
  }

  private @Nullable String whyCatalogIsSkipped() {
    String type = catalogType;
    if (type == null) {
      JsonNode record = api.get("/catalogs/{}", catalog).json();
      UnityReply.text(record, "name");
      type = record.path("catalog_type").asText("");
      catalogType = type;
    }
    return SKIPPED_CATALOGS.contains(type) ? "its catalog is a " + type : null;
  }

  /** A {@code max_results} of 0 asks for pages of the size that the server prefers. */
  private UnityReply listing(String path, @Nullable String token, String... values) {
    return token == null
        ? api.get(path + "&max_results=0", values)
        : api.get(path + "&max_results=0&page_token={}", ObjectArrays.concat(values, token));
  }

  private static <T> Page<T> page(UnityReply reply, String field, Function<JsonNode, T> reader) {
    JsonNode page = reply.json();
    JsonNode next = page.path("next_page_token");
    // Databricks' empty listing is an empty object. Any other object is no listing at all.
    if ((!page.has(field) && page.size() > (next.isMissingNode() ? 0 : 1))
        || (page.hasNonNull("next_page_token") && !next.isTextual())) {
      throw UnityReply.nonsense("it is not a listing of " + field);
    }
    return new Page<>(
        UnityReply.list(page, field).valueStream().map(reader).toList(), next.textValue());
  }

  @Override
  public void close() {
    api.close();
  }

  /** Unity as the manager, now or later, of one table's commits. */
  private final class TableManager implements ManagingCatalog {
    private final MetastoreTable table;
    private volatile boolean manages;

    TableManager(MetastoreTable table) {
      this.table = table;
      this.manages = table.catalogManaged();
    }

    @Override
    public String tableId() {
      return requireNonNull(table.id());
    }

    @Override
    public boolean managesTable() {
      return manages;
    }

    @Override
    public Optional<RatifiedCommits> ratifiedCommits() {
      // Servers may turn down the Delta API for other tables, so the ordinary record comes first.
      boolean mayManage =
          manages
              || table(table.schema(), table.name())
                  .filter(MetastoreTable::catalogManaged)
                  .isPresent();
      Optional<RatifiedCommits> ratified = mayManage ? commits.ratified(table) : Optional.empty();
      manages = ratified.isPresent();
      return ratified;
    }
  }
}
