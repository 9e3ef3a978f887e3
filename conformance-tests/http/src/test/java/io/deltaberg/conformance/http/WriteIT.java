package io.deltaberg.conformance.http;

import static io.deltaberg.conformance.http.Servers.Secured.ADMIN;
import static io.deltaberg.conformance.http.Servers.Secured.ONE_TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.http.OpenApi.Operation;
import io.restassured.response.Response;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The write routes' replies, grants and bad input. The compatibility kit tests their meaning. */
@ExtendWith(Servers.class)
class WriteIT {
  private static final String SCHEMA =
      "{'type':'struct','schema-id':0,'fields':[{'id':1,'name':'id','type':'long','required':false}]}";
  private static final String RENAME =
      "{'source':{'namespace':['NS'],'name':'NAME'},'destination':{'namespace':['NS'],'name':'new'}}";
  private static final String COMMIT =
      "{'identifier':{'namespace':['NS'],'name':'NAME'},'requirements':[],"
          + "'updates':[{'action':'set-properties','updates':{'k':'v'}}]}";
  private static final String REGISTER = "{'name':'NAME','metadata-location':'FILE'}";

  /** Well-formed requests, by operation id. */
  private static final Map<String, String> BODIES =
      Map.ofEntries(
          Map.entry("createNamespace", "{'namespace':['NS']}"),
          Map.entry("updateProperties", "{'updates':{'k':'v'},'removals':['gone']}"),
          Map.entry("createTable", "{'name':'NAME','schema':" + SCHEMA + "}"),
          Map.entry("updateTable", COMMIT),
          Map.entry("commitTransaction", "{'table-changes':[" + COMMIT + "]}"),
          Map.entry("renameTable", RENAME),
          Map.entry("registerTable", REGISTER),
          Map.entry(
              "createView",
              "{'name':'NAME','properties':{'gc.enabled':'false'},'schema':"
                  + SCHEMA
                  + ",'view-version':{'version-id':1,'schema-id':0,'timestamp-ms':1,'summary':{},"
                  + "'default-namespace':[],"
                  + "'representations':[{'type':'sql','dialect':'spark','sql':'SELECT 1'}]}}"),
          Map.entry("replaceView", COMMIT),
          Map.entry("renameView", RENAME),
          Map.entry("registerView", REGISTER));

  private final Client client;
  private final Set<Operation> succeeded = new HashSet<>();
  private String metadataFile = "file:/nowhere/v1.metadata.json";

  WriteIT(Servers.Secured server) {
    client = server.client;
  }

  static Stream<Operation> writes() {
    return OpenApi.operations().stream().filter(Operation::isWrite);
  }

  static Stream<Operation> writesWithABody() {
    return writes().filter(write -> write.method().equals("POST"));
  }

  @Test
  void everyWriteAnswersAsDescribed() {
    succeed("createNamespace", "t");
    succeed("updateProperties", "t");

    succeed("createTable", "t");
    succeed("commitTransaction", "t");
    succeed("updateTable", "t");
    metadataFile = succeed("loadTable", "t").path("metadata-location");
    succeed("renameTable", "t");
    succeed("dropTable", "new");
    succeed("registerTable", "t");
    succeed("dropTable", "t");

    succeed("createView", "v");
    succeed("replaceView", "v");
    metadataFile = succeed("loadView", "v").path("metadata-location");
    succeed("renameView", "v");
    succeed("dropView", "new");
    succeed("registerView", "v");
    succeed("dropView", "v");

    succeed("dropNamespace", "t");
    assertThat(succeeded).containsAll(writes().toList());
  }

  @ParameterizedTest
  @MethodSource("writes")
  void aReadGrantAllowsNoWrite(Operation write) {
    Response reply = send(ONE_TABLE, write, "sales", "t1");

    assertThat(reply.statusCode()).isEqualTo(403);
    assertThat(reply.asString()).contains("one-table has no write grant");
  }

  @ParameterizedTest
  @MethodSource("writesWithABody")
  void aMalformedBodyIsTheCallersFault(Operation write) {
    List<String> bodies =
        List.of(
            "",
            "null",
            "7",
            "[]",
            "{",
            "[".repeat(5000),
            "{'name':7,'namespace':7,'source':7,'updates':7,'table-changes':7}",
            "{'name':'x','namespace':[null],'source':{},'updates':[null],'table-changes':[null]}");
    for (String body : bodies) {
      Response reply =
          client.as(ADMIN).body(body.replace('\'', '"')).post(write.url("lake", "sales", "x"));
      assertThat(reply.statusCode()).as(body).isIn(400, 404);
    }
  }

  private Response succeed(String operationId, String name) {
    Operation operation =
        OpenApi.operations().stream()
            .filter(each -> each.id().equals(operationId))
            .findAny()
            .orElseThrow();
    Response reply = send(ADMIN, operation, "native", name);
    assertThat(reply.statusCode()).as("%s: %s", operation, reply.asString()).isIn(200, 204);
    succeeded.add(operation);
    return reply;
  }

  private Response send(String token, Operation operation, String namespace, String name) {
    String body =
        BODIES
            .getOrDefault(operation.id(), "")
            .replace('\'', '"')
            .replace("NS", namespace)
            .replace("NAME", name)
            .replace("FILE", metadataFile);
    return client
        .as(token)
        .body(body)
        .request(operation.method(), operation.url("lake", namespace, name));
  }
}
