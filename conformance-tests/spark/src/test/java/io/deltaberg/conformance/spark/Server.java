package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.readers.Trait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A server of a {@link Lake}, attached to Spark as a catalog. */
record Server(Path config, ServerProcess process, String catalog) implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ObjectMapper JSON = new ObjectMapper();

  static Server start(Path config, String... options) throws IOException, InterruptedException {
    ServerProcess process =
        ServerProcess.serve(
            Stream.concat(Stream.of("--config", config.toString()), Stream.of(options))
                .toArray(String[]::new));
    return new Server(config, process, Spark.catalog(process.uri(), Map.of()));
  }

  /** Stops those servers that were started. */
  static void closeAll(Server... servers) {
    Arrays.stream(servers).filter(Objects::nonNull).forEach(Server::close);
  }

  /** Stops this server and starts another with the same settings. */
  Server restart() throws IOException, InterruptedException {
    close();
    return start(config);
  }

  /** The table's name in Spark SQL. */
  String name(DeltaFolder table) {
    return "%s.%s.%s".formatted(catalog, Lake.NAMESPACE, table.name());
  }

  /** A query in which {@code $t} stands for the table as Iceberg. */
  Dataset<Row> query(DeltaFolder table, String statement) {
    return Spark.sql(statement.replace("$t", name(table)));
  }

  Dataset<Row> read(DeltaFolder table) {
    return query(table, "SELECT * FROM $t");
  }

  Dataset<Row> read(DeltaFolder table, long version) {
    return query(table, "SELECT * FROM $t VERSION AS OF " + (version == 0 ? "'v0'" : version));
  }

  /** The metadata of a table that must be served. */
  TableMetadata metadata(DeltaFolder table) {
    HttpResponse<String> reply = load(table);
    assertThat(reply.statusCode()).as("%s: %s", table.path(), reply.body()).isEqualTo(200);
    JsonNode body = parse(reply);
    return TableMetadataParser.fromJson(
        body.get("metadata-location").asText(), body.get("metadata").toString());
  }

  /** The message for a table that must be refused. */
  String refusal(DeltaFolder table) {
    HttpResponse<String> reply = load(table);
    assertThat(reply.statusCode()).as("%s: %.500s", table.path(), reply.body()).isEqualTo(400);
    return parse(reply).at("/error/message").asText();
  }

  /** The traits of a served table on which some reader has a known fault. */
  Set<Trait> traits(DeltaFolder table) {
    Set<Trait> traits = EnumSet.noneOf(Trait.class);
    for (String name : parse(get("/admin/v1/warehouses/lake", table)).findValuesAsText("trait")) {
      traits.add(Trait.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')));
    }
    return traits;
  }

  HttpResponse<String> load(DeltaFolder table) {
    return get("/v1", table);
  }

  private HttpResponse<String> get(String prefix, DeltaFolder table) {
    String path = "%s/namespaces/%s/tables/%s".formatted(prefix, Lake.NAMESPACE, table.name());
    HttpRequest request = HttpRequest.newBuilder(URI.create(process.uri() + path)).build();
    HttpResponse<String> reply = HTTP.sendAsync(request, BodyHandlers.ofString()).join();
    // The reply to an internal error does not give its cause.
    assertThat(reply.statusCode()).as(() -> table.path() + ":\n" + log()).isNotEqualTo(500);
    return reply;
  }

  private String log() {
    try {
      return process.output();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode parse(HttpResponse<String> reply) {
    try {
      return JSON.readTree(reply.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.close();
  }
}
