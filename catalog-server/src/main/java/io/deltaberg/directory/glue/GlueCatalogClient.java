package io.deltaberg.directory.glue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.config.StorageSettings;
import io.deltaberg.directory.metastore.HiveStyleTable;
import io.deltaberg.directory.metastore.MetastoreClient;
import io.deltaberg.directory.metastore.MetastoreTable;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.s3.Aws;
import io.deltaberg.storage.s3.AwsTransport;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.StandardRetryStrategy;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.Database;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GetDatabasesResponse;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;

/** Reads the AWS Glue Data Catalog, under the identity of the warehouse's storage. */
public final class GlueCatalogClient implements MetastoreClient {
  /** The most that Glue allows. */
  private static final int PAGE_SIZE = 100;

  private static final int MAX_NAME_BYTES = 255;
  private static final int ATTEMPTS = 3;

  private final GlueClient glue;
  private final @Nullable String catalogId;
  private final InstantSource clock;

  public GlueCatalogClient(CatalogSettings settings, StorageSettings storage, InstantSource clock) {
    Aws aws = new Aws(storage);
    this.catalogId = settings.catalogId();
    this.clock = clock;
    this.glue =
        GlueClient.builder()
            .region(settings.region() == null ? aws.region() : Region.of(settings.region()))
            .endpointOverride(settings.endpoint())
            .credentialsProvider(aws.credentials())
            .httpClientBuilder(
                AwsTransport.builder(settings.timeoutOrDefault()).maxConnections(CONNECTIONS))
            .overrideConfiguration(
                all ->
                    all.apiCallTimeout(settings.timeoutOrDefault().multipliedBy(ATTEMPTS))
                        .retryStrategy(
                            StandardRetryStrategy.builder()
                                .maxAttempts(ATTEMPTS)
                                .backoffStrategy(
                                    BackoffStrategy.exponentialDelay(
                                        Duration.ofMillis(100), Duration.ofSeconds(1)))
                                .throttlingBackoffStrategy(
                                    BackoffStrategy.exponentialDelay(
                                        Duration.ofMillis(250), Duration.ofSeconds(1)))
                                .treatAsThrottling(GlueCatalogClient::isThrottling)
                                .useClientDefaults(false)
                                .retryOnException(GlueCatalogClient::isWorthRetrying)
                                .build()))
            .build();
  }

  @Override
  public boolean ignoresCase() {
    return true;
  }

  @Override
  public Page<Schema> schemas(@Nullable String token) {
    GetDatabasesResponse page =
        call(() ->
                glue.getDatabases(
                    request -> request.catalogId(catalogId).maxResults(PAGE_SIZE).nextToken(token)))
            .filter(reply -> reply.hasDatabaseList() || reply.nextToken() != null)
            .orElseThrow(() -> nonsense("no list of databases"));
    return new Page<>(
        page.databaseList().stream().map(GlueCatalogClient::schema).toList(), page.nextToken());
  }

  private static Schema schema(Database database) {
    if (database == null || database.name() == null) {
      throw nonsense("a database with no name");
    }
    boolean isLink = database.targetDatabase() != null || database.federatedDatabase() != null;
    return new Schema(
        database.name(),
        database.description(),
        isLink ? "it is a link to another database or catalog" : null);
  }

  @Override
  public Optional<Page<MetastoreTable>> tables(String schema, @Nullable String token) {
    return call(() ->
            glue.getTables(
                request ->
                    request
                        .catalogId(catalogId)
                        .databaseName(schema)
                        .maxResults(PAGE_SIZE)
                        .nextToken(token)))
        .map(
            page -> {
              if (!page.hasTableList() && page.nextToken() == null) {
                throw nonsense("no list of tables");
              }
              return new Page<>(
                  page.tableList().stream().map(table -> toTable(schema, table)).toList(),
                  page.nextToken());
            });
  }

  @Override
  public Optional<MetastoreTable> table(String schema, String name) {
    if (Stream.of(schema, name).anyMatch(part -> part.getBytes(UTF_8).length > MAX_NAME_BYTES)) {
      return Optional.empty();
    }
    return call(() ->
            glue.getTable(request -> request.catalogId(catalogId).databaseName(schema).name(name)))
        .flatMap(
            reply -> {
              Table table = reply.table();
              if (table == null || !name.equalsIgnoreCase(table.name())) {
                throw nonsense("no table, or another one");
              }
              // Through a link, Glue answers with a table of the database that is linked to.
              return Optional.of(requireNonNullElse(table.databaseName(), schema))
                  .filter(schema::equalsIgnoreCase)
                  .map(database -> toTable(database, table));
            });
  }

  private static MetastoreTable toTable(String database, Table table) {
    if (table == null || table.name() == null) {
      throw nonsense("a table with no name");
    }
    if (table.targetTable() != null || table.federatedTable() != null) {
      return new MetastoreTable(
          database,
          table.name(),
          null,
          null,
          null,
          /* catalogManaged= */ false,
          new MetastoreTable.NotListed("it is a link to another table or catalog"));
    }
    Optional<StorageDescriptor> storage = Optional.ofNullable(table.storageDescriptor());
    return new HiveStyleTable(
            database,
            table.name(),
            table.tableType(),
            table.description(),
            table.parameters(),
            storage.map(StorageDescriptor::location).orElse(null),
            storage.map(StorageDescriptor::serdeInfo).map(SerDeInfo::parameters).orElse(Map.of()))
        .toTable(
            Boolean.TRUE.equals(table.isRegisteredWithLakeFormation())
                ? new MetastoreTable.Refused(
                    "it is registered with Lake Formation, whose row and column filters a reader of its files would get round",
                    "Read it through an engine that Lake Formation supports, or deregister its location")
                : null);
  }

  /** Empty if Glue says that the database or table does not exist. */
  private <T> Optional<T> call(Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (EntityNotFoundException missing) {
      return Optional.empty();
    } catch (AwsServiceException e) {
      String code = e.awsErrorDetails() == null ? null : e.awsErrorDetails().errorCode();
      if ("AccessDeniedException".equals(code)) {
        throw new StorageDeniedException(
            "Glue denied access: " + e.awsErrorDetails().errorMessage(), e);
      }
      // The message is left out, because that of a bad signature quotes the session token.
      throw new MetastoreUnavailableException(
          "Glue answered with HTTP %d (%s)"
              .formatted(e.statusCode(), requireNonNullElse(code, "no error code")),
          pause(e),
          null);
    } catch (SdkException | IllegalArgumentException | IllegalStateException e) {
      throw new MetastoreUnavailableException(
          "Glue gave no usable answer: " + e.getMessage(),
          isTimeout(e) ? MetastoreUnavailableException.SHORT_PAUSE : Duration.ZERO,
          e);
    }
  }

  private Duration pause(AwsServiceException e) {
    return retryAfter(e)
        .map(header -> MetastoreUnavailableException.parseRetryAfter(header, clock.instant()))
        .orElse(
            e.isThrottlingException() ? MetastoreUnavailableException.SHORT_PAUSE : Duration.ZERO);
  }

  private static Optional<String> retryAfter(AwsServiceException e) {
    return Optional.ofNullable(e.awsErrorDetails())
        .map(details -> details.sdkHttpResponse())
        .flatMap(response -> response.firstMatchingHeader("Retry-After"));
  }

  private static boolean isThrottling(Throwable e) {
    return e instanceof AwsServiceException answer && answer.isThrottlingException();
  }

  /** A {@code Retry-After} is passed on to our own caller, so that no thread sleeps through it. */
  private static boolean isWorthRetrying(Throwable e) {
    if (e instanceof AwsServiceException answer) {
      return (answer.isThrottlingException() || answer.statusCode() >= 500)
          && retryAfter(answer).isEmpty();
    }
    return !isTimeout(e)
        && Throwables.getCausalChain(e).stream().anyMatch(IOException.class::isInstance);
  }

  private static boolean isTimeout(Throwable e) {
    return Throwables.getCausalChain(e).stream().anyMatch(InterruptedIOException.class::isInstance);
  }

  private static MetastoreUnavailableException nonsense(String what) {
    return new MetastoreUnavailableException("Glue answered with " + what, null);
  }

  @Override
  public void close() {
    glue.close();
  }
}
