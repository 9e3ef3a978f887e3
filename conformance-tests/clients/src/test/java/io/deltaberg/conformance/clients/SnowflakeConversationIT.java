package io.deltaberg.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.ServerProcess;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Asserts each demand that Snowflake's documentation makes of a catalog. */
class SnowflakeConversationIT {
  private static final String TABLES = "lake/namespaces/sales/tables";
  private static final String ORDERS = TABLES + "/orders";

  @TempDir Path folder;
  private final List<JsonNode> polls = new ArrayList<>();

  @Test
  void linkedDatabaseFollowsATable() throws Exception {
    try (Minio minio = Minio.start(folder)) {
      Lake lake = Lake.on(minio, folder);
      lake.orders().commit("append=1");
      String token;
      try (ServerProcess server = lake.serve()) {
        Snowflake snowflake = Snowflake.signIn(server.uri());
        token = snowflake.token();
        assertThat(snowflake.discover()).containsExactly(ORDERS);
        JsonNode first = poll(snowflake);
        assertThat(snowflake.get(ORDERS)).as("an idle poll").isEqualTo(first);
        assertThat(snowflake.send("DELETE", ORDERS).statusCode()).as("a DROP").isEqualTo(403);

        lake.orders().commit("append=4", "delete=2");
        poll(snowflake);
        lake.orders().commit("add-column=note");
        assertThat(poll(snowflake).at("/metadata/schemas").findValuesAsText("name"))
            .contains("note");
      }

      // While the server is down, the version last seen leaves Delta's log.
      lake.orders().commit("append=7", "optimize", "clean-log");
      try (ServerProcess server = lake.serve()) {
        Snowflake snowflake = new Snowflake(server.uri(), token);
        poll(snowflake);
        lake.orders().commit("append=10");
        poll(new Snowflake(server.uri(), Lake.BEARER_TOKEN));
        assertThat(Snowflake.checkFiles(polls, folder)).containsExactly(3L, 5L, 5L, 8L, 11L);

        minio.close();
        assertThat(snowflake.send("GET", ORDERS).statusCode()).isEqualTo(503);
        HttpResponse<String> listing = snowflake.send("GET", TABLES);
        assertThat(listing.statusCode()).as(listing.body()).isEqualTo(503);
      }
    }
  }

  @Test
  void filesOfEveryCorpusTableMeetTheDemands() throws Exception {
    String archive = Programs.shared("corpus/tables.tar.gz").toString();
    Lake lake =
        Lake.onDisk(folder)
            .with("tables: {default.golden_dv_with_columnmapping: {format-version: 3}}");
    Command.output(new ProcessBuilder("tar", "-xzf", archive, "-C", folder + "/lake"));
    try (ServerProcess server = lake.serve()) {
      Snowflake snowflake = Snowflake.signIn(server.uri());
      List<JsonNode> served = new ArrayList<>();
      for (String table : snowflake.discover()) {
        HttpResponse<String> reply = snowflake.send("GET", table);
        // PyIceberg, which reads the files here, cannot parse a variant type.
        if (reply.statusCode() != 400 && !reply.body().contains("\"variant\"")) {
          served.add(Snowflake.json(reply));
        }
      }

      assertThat(served)
          .filteredOn(
              reply ->
                  reply.findValuesAsText("total-delete-files").stream()
                      .anyMatch(count -> !count.equals("0")))
          .map(reply -> reply.at("/metadata/format-version").asInt())
          .as("format versions in which deletes are checked")
          .contains(2, 3);
      assertThat(Snowflake.checkFiles(served, folder)).hasSizeGreaterThanOrEqualTo(130);
    }
  }

  /** Loads the table after a commit, and checks the reply against the one before. */
  private JsonNode poll(Snowflake snowflake) throws Exception {
    JsonNode reply = snowflake.get(ORDERS);
    checkCredential(reply);
    if (!polls.isEmpty()) {
      JsonNode before = polls.get(polls.size() - 1).get("metadata");
      JsonNode now = reply.get("metadata");
      assertThat(now.get("table-uuid")).isEqualTo(before.get("table-uuid"));
      assertThat(now.get("format-version")).isEqualTo(before.get("format-version"));
      assertThat(ancestors(now)).contains(before.get("current-snapshot-id").asLong());
    }
    polls.add(reply);
    return reply;
  }

  private static void checkCredential(JsonNode reply) {
    assertThat(reply.get("storage-credentials")).hasSize(1);
    for (String place : List.of("/config", "/storage-credentials/0/config")) {
      JsonNode config = reply.at(place);
      assertThat(config.fieldNames())
          .toIterable()
          .contains("s3.access-key-id", "s3.secret-access-key", "s3.session-token");
      assertThat(Instant.ofEpochMilli(config.get("s3.session-token-expires-at-ms").asLong()))
          .isAfter(Instant.now().plus(Duration.ofMinutes(10)));
    }
    assertThat(reply.toString()).doesNotContain(Minio.SECRET_KEY);
  }

  /** The current snapshot's parent, its parent, and so on, as far as the metadata says. */
  private static List<Long> ancestors(JsonNode metadata) {
    Map<Long, Long> parents = new HashMap<>();
    for (JsonNode snapshot : metadata.get("snapshots")) {
      if (snapshot.has("parent-snapshot-id")) {
        parents.put(
            snapshot.get("snapshot-id").asLong(), snapshot.get("parent-snapshot-id").asLong());
      }
    }
    List<Long> ancestors = new ArrayList<>();
    Long id = parents.remove(metadata.get("current-snapshot-id").asLong());
    for (; id != null; id = parents.remove(id)) {
      ancestors.add(id);
    }
    return ancestors;
  }
}
