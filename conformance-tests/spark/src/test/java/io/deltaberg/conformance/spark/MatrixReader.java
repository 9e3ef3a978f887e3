package io.deltaberg.conformance.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import io.deltaberg.conformance.ReaderProgram;
import io.deltaberg.readers.KnownReader;
import io.deltaberg.readers.ReaderFault;
import io.deltaberg.readers.ReaderVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** The readers that the build runs, and how each is asked for a table's rows. */
enum MatrixReader {
  PYICEBERG,
  POLARS,
  CLICKHOUSE,
  SPARK,
  TRINO,
  FLINK;

  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * One scan of a table.
   *
   * @param filters whose matches are to be counted; none for the table's rows
   * @param unadjusted whether to undo the server's changes to the reply: Spark turns vectorized
   *     reads on, and the Python readers open the stored metadata
   */
  record Request(Server server, String table, List<ColumnFilter> filters, boolean unadjusted) {}

  KnownReader known() {
    return KnownReader.valueOf(name());
  }

  /** Each scan is slow in Flink, and it prunes files with the same library as Spark. */
  int filteredColumns() {
    return this == FLINK ? 1 : 4;
  }

  /** Some readers fail on a filter by a whole list, map or struct, whoever wrote the table. */
  boolean canFilterBy(DataType type) {
    return switch (this) {
      case PYICEBERG, FLINK -> !(type instanceof ArrayType || type instanceof MapType);
      case POLARS -> !(type instanceof StructType);
      case CLICKHOUSE, SPARK, TRINO -> true;
    };
  }

  /**
   * What the reader's error has if the table was refused to it. Every refusal names the setting
   * that lifts it, but ClickHouse drops the message.
   */
  String refusalText() {
    return this == CLICKHOUSE ? "UNKNOWN_TABLE" : "accept-misreads";
  }

  /** The entries of the table of faults for the version that is installed. */
  static List<ReaderFault> faults(KnownReader reader) {
    return ReaderFault.of(reader, ReaderVersion.of(reader.referenceVersion()));
  }

  /** Null for Spark, which runs in this process. It skips the test if the program is absent. */
  ReaderProgram program() throws IOException {
    return switch (this) {
      case SPARK -> null;
      case PYICEBERG -> ReaderProgram.pyIceberg();
      case POLARS -> ReaderProgram.polars();
      case TRINO -> ReaderProgram.trino();
      case FLINK -> ReaderProgram.flink();
      case CLICKHOUSE -> ReaderProgram.clickHouse();
    };
  }

  /** Answers all the requests in one run of the reader. */
  List<Answer> answer(List<Request> requests, Path lakes) throws IOException, InterruptedException {
    if (this == SPARK) {
      return requests.stream().map(this::askSpark).toList();
    }
    List<String> lines = new ArrayList<>();
    requests.stream().map(Request::server).distinct().forEach(each -> lines.addAll(connect(each)));
    int connecting = lines.size();
    requests.forEach(
        each -> lines.add(this == PYICEBERG || this == POLARS ? json(each) : sql(each)));
    List<Answer> answers = new ArrayList<>();
    for (String line : program().answer(lines, lakes)) {
      answers.add(JSON.readValue(line, Answer.class));
    }
    assertThat(answers.size()).isEqualTo(lines.size());
    assertThat(answers.subList(0, connecting)).allMatch(answer -> answer.error() == null);
    return answers.subList(connecting, answers.size());
  }

  private Answer askSpark(Request request) {
    SparkSession session = Spark.session();
    if (request.unadjusted()) {
      session = ((org.apache.spark.sql.classic.SparkSession) session).cloneSession();
      session.conf().set("spark.sql.iceberg.vectorization.enabled", true);
    }
    try {
      return new Answer(session.sql(sql(request)).collectAsList(), null);
    } catch (Exception e) {
      return new Answer(null, Throwables.getCausalChain(e).toString());
    }
  }

  private List<String> connect(Server server) {
    String statements =
        switch (this) {
          case SPARK, PYICEBERG, POLARS -> "";
          case TRINO ->
              """
              CREATE CATALOG $name USING iceberg WITH ("iceberg.catalog.type" = 'rest', \
              "iceberg.rest-catalog.uri" = '$uri', "fs.local.enabled" = 'true', \
              "local.location" = '/')""";
          case FLINK ->
              "CREATE CATALOG $name WITH ('type' = 'iceberg', 'catalog-type' = 'rest', 'uri' = '$uri')";
          case CLICKHOUSE ->
              """
              SET allow_experimental_database_iceberg = 1
              CREATE DATABASE $name ENGINE = DataLakeCatalog('$uri/v1') \
              SETTINGS catalog_type = 'rest', warehouse = 'lake', vended_credentials = false""";
        };
    return statements
        .replace("$name", server.catalog())
        .replace("$uri", server.process().uri())
        .lines()
        .toList();
  }

  private static String json(Request request) {
    return JSON.valueToTree(
            Map.of(
                "uri", request.server().process().uri(),
                "table", Lake.NAMESPACE + "." + request.table(),
                "stored", request.unadjusted(),
                "filters", request.filters()))
        .toString();
  }

  /** Each filter is a scan of its own, but they share a query. */
  private String sql(Request request) {
    String name = Lake.NAMESPACE + "." + request.table();
    String table = request.server().catalog() + "." + (this == CLICKHOUSE ? quoted(name) : name);
    List<ColumnFilter> filters = request.filters();
    return filters.isEmpty()
        ? "SELECT * FROM " + table
        : IntStream.range(0, filters.size())
            .mapToObj(
                i -> "SELECT %d AS nth FROM %s WHERE %s".formatted(i, table, sql(filters.get(i))))
            .collect(joining(" UNION ALL ", "SELECT nth, count(*) FROM (", ") GROUP BY nth"));
  }

  private String sql(ColumnFilter filter) {
    String literal = filter.literal();
    if (this == CLICKHOUSE) {
      // Its own literals hold only the years from 1970 on, while text takes the column's type.
      literal = literal.replaceFirst("^(DATE|TIMESTAMP) ", "");
    } else if (this == FLINK && filter.kind() == ColumnFilter.Kind.INSTANT) {
      literal = "CAST(%s AS TIMESTAMP_LTZ(6))".formatted(literal);
    }
    return "%s %s %s".formatted(quoted(filter.column()), filter.operator(), literal);
  }

  private String quoted(String name) {
    String quote = this == TRINO ? "\"" : "`";
    return quote + name.replace(quote, quote + quote) + quote;
  }
}
