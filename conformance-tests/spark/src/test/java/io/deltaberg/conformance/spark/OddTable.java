package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A small table with one unusual trait: how to write it, and the rows that Delta reads from it. */
final class OddTable {
  private static final Pattern ONLY = Pattern.compile(System.getProperty("odd.only", ""));

  /** Writes a table that no writer at hand can. */
  interface Recipe {
    void write(HandWriter table) throws IOException;
  }

  private final String name;
  private final StructType schema;
  private final List<Recipe> steps = new ArrayList<>();
  private final Map<Lake, DeltaFolder> folders = new HashMap<>();
  private String rows;
  private String filter;
  private String remedy;
  private boolean alwaysRefused;
  private boolean sparkCanSelect = true;

  private OddTable(String name, String columns) {
    this.name = name;
    this.schema = StructType.fromDDL(columns);
  }

  /** Begins a table whose columns are given as in {@code CREATE TABLE}. */
  static OddTable odd(String name, String columns) {
    return new OddTable(name, columns);
  }

  /** All of them, or those that {@code -Dodd.only=REGEX} picks. */
  static List<OddTable> all() {
    return Stream.of(OddFiles.TABLES, OddLogs.TABLES, OddWrites.TABLES)
        .flatMap(List::stream)
        .filter(table -> ONLY.matcher(table.name).find())
        .toList();
  }

  OddTable byHand(Recipe recipe) {
    steps.add(recipe);
    return this;
  }

  /**
   * Runs statements, each ended by a semicolon and a line break, in a session of their own. {@code
   * $t} is the table, {@code $path} its folder, and {@code $other} a table that is not served.
   */
  OddTable bySpark(String script) {
    return byHand(
        table -> {
          SparkSession session = Spark.session().newSession();
          DeltaFolder folder = table.folder();
          String other = "delta.`" + folder.path().resolveSibling("_" + name) + "`";
          for (String statement : script.split(";\n")) {
            folder.run(
                session,
                statement.replace("$path", folder.path().toString()).replace("$other", other));
          }
        });
  }

  /** The right rows, as a query such as {@code VALUES (1, 'a')}. They are cast to the columns. */
  OddTable rows(String query) {
    rows = query;
    return this;
  }

  /** A condition that some row meets, written so that both Spark and PyIceberg parse it. */
  OddTable filter(String condition) {
    filter = condition;
    return this;
  }

  /** Default settings may refuse the table, if the refusal offers copies. */
  OddTable mayNeedCopies() {
    remedy = "copy: when-needed";
    return this;
  }

  /** Default settings must refuse the table, and name this setting. */
  OddTable needs(String setting) {
    remedy = setting;
    alwaysRefused = true;
    return this;
  }

  /** Iceberg's Spark reader fails on the table whatever its metadata says. */
  OddTable notInSpark() {
    sparkCanSelect = false;
    return this;
  }

  /** The table, which is written when it is first asked for. */
  DeltaFolder folder() {
    return folderIn(OddLake.LAKE);
  }

  /** Some tables name their own folder, so another lake gets them by writing, not by copying. */
  synchronized DeltaFolder folderIn(Lake lake) {
    return folders.computeIfAbsent(lake, this::write);
  }

  private DeltaFolder write(Lake lake) {
    HandWriter writer = new HandWriter(lake.table(name), schema);
    try {
      for (Recipe step : steps) {
        step.write(writer);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.folder();
  }

  boolean mustBeRefusedByDefault() {
    return alwaysRefused;
  }

  /** Asserts that default settings may refuse the table, and that the message has the remedy. */
  void assertMayBeRefusedWith(String message) {
    assertThat(remedy).as("the remedy that allows this refusal: %s", message).isNotNull();
    assertThat(message).contains(name, remedy);
  }

  boolean sparkCanSelect() {
    return sparkCanSelect;
  }

  String filter() {
    return filter;
  }

  Rows rows() {
    return Rows.of(expected());
  }

  /** Asserts that a reader's answers to the filter and to a limit of one row are right. */
  void assertParts(Dataset<Row> filtered, Dataset<Row> limited, String description) {
    Rows matching = Rows.of(expected().where(filter));
    assertThat(matching.rows()).as("the rows that meet %s", filter).isNotEmpty();
    matching.assertReadBy(filtered, description + " where " + filter);
    assertThat(limited.collectAsList().stream().map(Rows::comparable))
        .as("%s limit 1", description)
        .singleElement()
        .isIn(rows().rows().stream().map(Rows::comparable).toList());
  }

  private Dataset<Row> expected() {
    Column[] casts = Arrays.stream(schema.fields()).map(OddTable::cast).toArray(Column[]::new);
    return Spark.sql(rows).toDF(schema.fieldNames()).select(casts);
  }

  private static Column cast(StructField field) {
    return functions.col("`" + field.name() + "`").cast(field.dataType()).as(field.name());
  }

  @Override
  public String toString() {
    return name;
  }
}
