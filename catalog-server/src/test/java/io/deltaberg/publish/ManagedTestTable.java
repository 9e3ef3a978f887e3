package io.deltaberg.publish;

import io.deltaberg.directory.unity.FakeUnity;
import io.deltaberg.publish.format.Publication;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A {@link TestTable} whose commits are staged, ratified and published step by step. */
public final class ManagedTestTable {
  public static final long FIRST_MILLIS = 1_700_000_000_000L;

  private static final String MANAGED =
      """
      {"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["catalogManaged"],\
      "writerFeatures":["catalogManaged","inCommitTimestamp"]}}""";

  private final TestTable table;
  private final FakeUnity.Table entry;

  public ManagedTestTable(Path folder, FakeUnity.Table entry) {
    this.table = new TestTable(folder);
    this.entry = entry;
  }

  /** The actions that make a table an ordinary one. */
  public static String ordinary() {
    return TestTable.PROTOCOL + "\n" + TestTable.metadata("first", "long");
  }

  /** An ordinary table with a struct {@code person}, and one row in a partition by {@code at}. */
  public String partitionedByTime() throws IOException {
    String fields =
        """
        ,{"name":"at","type":"timestamp","nullable":true},{"name":"person","nullable":true,"type":\
        {"type":"struct","fields":[{"name":"ssn","type":"string","nullable":true},\
        {"name":"age","type":"long","nullable":true}]}}""";
    return String.join(
        "\n",
        TestTable.PROTOCOL,
        TestTable.partitioned(TestTable.metadata("first", "long", fields), "at"),
        TestTable.inPartition(row(0), "at", "2024-01-01 00:00:00"));
  }

  /** The actions that make a table a managed one, with this id in its catalog. */
  public static String managedAs(String id) {
    String properties =
        "\"io.unitycatalog.tableId\":\"%s\",\"delta.enableInCommitTimestamps\":\"true\",";
    return MANAGED
        + "\n"
        + TestTable.metadata("first", "long")
            .replace("\"delta.appendOnly\"", properties.formatted(id) + "\"delta.appendOnly\"");
  }

  /** Writes a data file of one row, and returns the action that adds it. */
  public String row(long id) throws IOException {
    return table.file(id + ".parquet", id);
  }

  /** Writes straight into {@code _delta_log}, whatever the catalog says. */
  public void write(int version, String actions) throws IOException {
    write(table.commitFile(version), version, actions);
  }

  private static Path write(Path file, long version, String actions) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(
        file,
        "{\"commitInfo\":{\"inCommitTimestamp\":%d}}\n%s\n"
            .formatted(FIRST_MILLIS + version, actions));
  }

  /** Stages a commit that the catalog never hears of. */
  public Path stage(long version, String actions) throws IOException {
    return write(staged("%020d.%s.json".formatted(version, UUID.randomUUID())), version, actions);
  }

  private Path staged(String name) {
    return table.folder.resolve("_delta_log/_staged_commits").resolve(name);
  }

  /** Stages the next commit, and has the catalog ratify it. */
  public Path commit(String actions) throws IOException {
    long version = entry.latest + 1;
    Path file = stage(version, actions);
    entry.staged.put(version, Map.entry(file.getFileName().toString(), Files.size(file)));
    entry.latest = version;
    return file;
  }

  /** Publishes every ratified commit, tells the catalog, and deletes the staged files. */
  public void publish() throws IOException {
    for (var commit : entry.staged.entrySet()) {
      Path file = staged(commit.getValue().getKey());
      Files.write(table.commitFile(commit.getKey().intValue()), Files.readAllBytes(file));
      Files.delete(file);
    }
    entry.staged.clear();
  }

  public Path published(int version) {
    return table.commitFile(version);
  }

  public static List<Long> rows(Publication publication) {
    return TestTable.rows(publication);
  }

  public static List<Long> rows(Publication publication, long version) {
    return TestTable.rows(publication, version);
  }
}
