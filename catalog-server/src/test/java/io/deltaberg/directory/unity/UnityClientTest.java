package io.deltaberg.directory.unity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.config.CatalogSettings;
import io.deltaberg.directory.metastore.MetastoreClient.Schema;
import io.deltaberg.directory.metastore.MetastoreTable;
import io.deltaberg.directory.metastore.MetastoreUnavailableException;
import io.deltaberg.directory.unity.FakeUnity.Reply;
import io.deltaberg.directory.unity.FakeUnity.Request;
import io.deltaberg.storage.CatalogCredentialStorage;
import io.deltaberg.storage.StorageDeniedException;
import io.deltaberg.storage.local.LocalStorage;
import io.deltaberg.table.UnservableException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnityClientTest {
  private static final String SECRET = "s3cret-token";
  private static final String LOCATION = "s3://lake/orders";

  private final FakeUnity unity = new FakeUnity();
  private final FakeUnity.Table orders = unity.add("sales.orders", LOCATION);
  private volatile Instant now = Instant.parse("2027-01-01T00:00:00Z");
  private UnityClient client = open(SECRET, null, null);

  private UnityClient open(String token, String clientId, String clientSecret) {
    return new UnityClient(
        new CatalogSettings(
            CatalogSettings.Type.UNITY,
            URI.create(unity.uri() + "/"),
            "main",
            token,
            clientId,
            clientSecret,
            null,
            null,
            null,
            null,
            Duration.ofMinutes(2)),
        () -> now);
  }

  @AfterEach
  void stop() {
    client.close();
    unity.close();
  }

  private MetastoreTable table() {
    return client.table("sales", "orders").orElseThrow();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'table_type': 'MANAGED' | Served |
          'row_filter': null, 'columns': [{'name': 'a', 'mask': null}] | Served |
          'securable_kind_manifest': {'capabilities': ['HAS_DIRECT_EXTERNAL_ENGINE_READ_SUPPORT']} | Served |
          'data_source_format': 'DELTASHARING' | NotListed | DELTASHARING
          'data_source_format': 'ICEBERG' | NotListed | ICEBERG
          'data_source_format': 'DELTA_UNIFORM_ICEBERG' | NotListed | DELTA_UNIFORM_ICEBERG
          'data_source_format': null | NotListed | no format
          'table_type': 'VIEW', 'table_id': null | NotListed | VIEW
          'table_type': 'METRIC_VIEW' | NotListed | METRIC_VIEW
          'table_type': 'FOREIGN' | NotListed | FOREIGN
          'browse_only': true | NotListed | browse
          'table_type': 'MATERIALIZED_VIEW', 'data_source_format': null | Refused | MATERIALIZED_VIEW
          'table_type': 'STREAMING_TABLE' | Refused | STREAMING_TABLE
          'table_type': 'MANAGED_SHALLOW_CLONE' | Refused | MANAGED_SHALLOW_CLONE
          'table_type': 'EXTERNAL_SHALLOW_CLONE' | Refused | EXTERNAL_SHALLOW_CLONE
          'table_type': 'NEXT' | Refused | NEXT
          'row_filter': {} | Refused | row filter
          'columns': [{'name': 'a'}, {'name': 'b', 'mask': {'function_name': 'f'}}] | Refused | column mask
          'securable_kind_manifest': {} | Refused | outside engines
          'securable_kind_manifest': {'capabilities': ['OTHER']} | Refused | outside engines
          """)
  void judgesARecord(String fields, String verdict, String cause) {
    orders.with(fields);

    assertThat(table().verdict().toString())
        .startsWith(verdict)
        .contains(cause == null ? "" : cause);
    assertThat(client.tables("sales", "&+1").orElseThrow().items()).containsExactly(table());
    assertThat(unity.requests())
        .filteredOn(call -> call.path().startsWith("/tables"))
        .allSatisfy(
            call ->
                assertThat(call.query())
                    .containsEntry("include_manifest_capabilities", "true")
                    .doesNotContainKey("omit_columns"));
  }

  @Test
  void skipsAllOfACatalogThatHoldsNoTablesOfItsOwn() {
    unity.override(
        call ->
            call.path().equals("/catalogs/main")
                ? Reply.of(200, "{'name': 'main', 'catalog_type': 'FOREIGN_CATALOG'}")
                : null);

    assertThat(client.schemas("&+1").items())
        .extracting(Schema::notListed)
        .containsExactly("its catalog is a FOREIGN_CATALOG");
    assertThat(table().verdict()).isInstanceOf(MetastoreTable.NotListed.class);
  }

  @ParameterizedTest
  @CsvSource({"'', false", "MANAGED_CATALOG, true"})
  void onlyDatabricksIgnoresCase(String type, boolean ignoresCase) {
    String catalog = "{'name': 'main', 'catalog_type': '%s'}".formatted(type);
    unity.override(call -> call.path().equals("/catalogs/main") ? Reply.of(200, catalog) : null);

    assertThat(client.table("SALES", "ORDERS")).isEmpty();
    assertThat(client.ignoresCase()).isEqualTo(ignoresCase);
  }

  @ParameterizedTest
  @CsvSource({
    "s3://b/a%20b+c%25, s3://b/a b+c%",
    "s3://b/100%, s3://b/100%",
    "s3://b/a b%20c, s3://b/a b%20c",
    "file:///d/%C3%A9, file:///d/é"
  })
  void decodesALocationThatIsEncoded(String given, String plain) {
    orders.record.put("storage_location", given);
    assertThat(table().location()).isEqualTo(plain);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a?b=c", "a#b", "a&b", "a%2Fb", "a+b", "é;{}", "a\\b"})
  void namesStayTextInUrls(String name) {
    unity.add(name + "." + name, LOCATION);

    assertThat(client.table(name, name).orElseThrow().name()).isEqualTo(name);
    assertThat(client.tables(name, "&+1").orElseThrow().items()).hasSize(1);
  }

  @Test
  void namesThatUnityCannotHaveAreNotAskedFor() {
    for (String name : List.of("a.b", "..", "a/b", "a b", "a\nb", "", "x".repeat(256))) {
      assertThat(client.table("sales", name)).isEmpty();
      assertThat(client.table(name, "orders")).isEmpty();
    }
    assertThat(unity.requests()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          200 | <html>Sign in</html>
          200 | ""
          200 | []
          200 | {'status': 'ok'}
          200 | {'tables': [{'name': 'orders'}], 'schemas': [{}]
          200 | {'tables': [{'name': 'orders'}], 'schemas': [{}]}
          200 | {'tables': 'none', 'schemas': 'none'}
          200 | {'tables': [], 'schemas': [], 'next_page_token': 7}
          302 | ""
          400 | {'error_code': 'BAD_REQUEST'}
          401 | {'error_code': 'UNAUTHENTICATED', 'message': 'Bad token s3cret-token'}
          403 | <html>Blocked</html>
          404 | Status: 404
          404 | {'error_code': 'ENDPOINT_NOT_FOUND'}
          404 | {'error_code': 'CATALOG_NOT_FOUND'}
          500 | {'error_code': 'TABLE_NOT_FOUND'}
          """)
  void nonsenseIsAnOutage(int status, String body) {
    MetastoreTable table = table();
    unity.override(call -> Reply.of(status, body));

    List.<Runnable>of(() -> client.schemas(null), () -> client.tables("sales", null), this::table)
        .forEach(
            call ->
                assertThatThrownBy(call::run)
                    .isInstanceOf(MetastoreUnavailableException.class)
                    .hasMessageNotContaining(SECRET));
    assertThatThrownBy(() -> client.admit(table, LOCATION, new LocalStorage()))
        .isInstanceOf(
            status == 400 ? UnservableException.class : MetastoreUnavailableException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"7", "Fri, 01 Jan 2027 00:00:07 GMT"})
  void makesNoCallWhileRetryAfterRuns(String retryAfter) {
    unity.override(call -> new Reply(429, "{}", Map.of("Retry-After", retryAfter)));
    assertThatThrownBy(this::table)
        .isInstanceOfSatisfying(
            MetastoreUnavailableException.class, e -> assertThat(e.retryAfter()).hasSeconds(7));
    unity.override(call -> null);

    now = now.plusSeconds(6);
    assertThatThrownBy(this::table).hasMessageContaining("429");
    assertThat(unity.requests()).hasSize(1);
    now = now.plusSeconds(1);
    assertThat(table().id()).isEqualTo(orders.id());
  }

  @Test
  void namesItselfAndPassesOnWhyItIsTurnedAway() {
    unity.override(
        call -> Reply.of(403, "{'error_code': 'PERMISSION_DENIED', 'message': 'Unknown agent'}"));

    assertThatThrownBy(this::table).hasMessageContaining("403 PERMISSION_DENIED: Unknown agent");
    Map<String, String> headers = unity.requests().get(0).headers();
    assertThat(headers.get("User-Agent")).startsWith("deltaberg/");
    assertThat(headers.get("Authorization")).isEqualTo("Bearer " + SECRET);
  }

  @Test
  void getsAnOAuthTokenAndRenewsItBeforeItsEndOrWhenItIsRejected() {
    client.close();
    client = open(null, "principal", SECRET);
    AtomicInteger issued = new AtomicInteger();
    AtomicInteger revoked = new AtomicInteger();
    unity.override(
        call ->
            switch (call.path()) {
              case "/oidc/.well-known/oauth-authorization-server" ->
                  Reply.of(200, "{'token_endpoint': '%s/t'}".formatted(unity.uri()));
              case "/t" ->
                  Reply.of(
                      200,
                      "{'access_token': 't%d', 'expires_in': 3600}"
                          .formatted(issued.incrementAndGet()));
              default ->
                  call.headers().get("Authorization").equals("Bearer t" + revoked)
                      ? Reply.of(401, "")
                      : null;
            });

    table();
    Request login = unity.requests().get(1);
    assertThat(login.body()).isEqualTo("grant_type=client_credentials&scope=all-apis");
    assertThat(login.headers().get("Authorization"))
        .isEqualTo(
            "Basic " + Base64.getEncoder().encodeToString(("principal:" + SECRET).getBytes(UTF_8)));
    now = now.plus(Duration.ofMinutes(44));
    table();
    assertThat(issued).hasValue(1);
    now = now.plus(Duration.ofMinutes(2));
    table();
    assertThat(issued).hasValue(2);
    revoked.set(2);
    table();
    assertThat(issued).hasValue(3);
  }

  @Test
  void aFailedLoginIsAnOutageThatShowsNoSecret() {
    client.close();
    client = open(null, "principal", SECRET);
    unity.override(
        call ->
            call.path().equals("/t")
                ? Reply.of(
                    403,
                    "{'error': 'invalid_client', 'error_description': 'Not %s'}".formatted(SECRET))
                : Reply.of(200, "{'token_endpoint': '%s/t'}".formatted(unity.uri())));

    assertThatThrownBy(this::table)
        .isInstanceOf(MetastoreUnavailableException.class)
        .hasMessageContaining("invalid_client: Not ***");
  }

  private void grant(String fields) {
    String reply =
        "{%s, 'expiration_time': %d}".formatted(fields, now.plusSeconds(3600).toEpochMilli());
    unity.override(call -> call.path().endsWith("credentials") ? Reply.of(200, reply) : null);
  }

  private CatalogCredentialStorage admit(String location) {
    return (CatalogCredentialStorage) client.admit(table(), location, new LocalStorage());
  }

  @Test
  void takesEachCloudsCredential() {
    String azure = "abfss://c@a.dfs.core.windows.net/";
    grant(
        "'aws_temp_credentials': {'access_key_id': 'a', 'secret_access_key': 'b', 'session_token': 'c'}");
    assertThat(admit(LOCATION).grant().credential())
        .isEqualTo(new TableCredential.AwsSession("a", "b", "c"));
    grant("'azure_user_delegation_sas': {'sas_token': '?sig=x'}");
    assertThat(admit(azure + "t").grant().credential())
        .isEqualTo(new TableCredential.AzureSas("sig=x"));
    grant("'azure_aad': {'aad_token': 'x'}");
    assertThat(admit(azure + "u").grant().credential())
        .isEqualTo(new TableCredential.BearerToken("x"));
    grant("'gcp_oauth_token': {'oauth_token': 'x'}");
    assertThat(admit("gs://b/t").grant().credential())
        .isEqualTo(new TableCredential.BearerToken("x"));
    assertThat(admit("file:///t").grant().credential()).isNull();
    assertThat(unity.requests().get(2).body())
        .isEqualTo("{\"table_id\":\"%s\",\"operation\":\"READ\"}".formatted(orders.id()));
  }

  @Test
  void renewsACredentialAheadOfItsEndAndKeepsItThroughAnOutage() {
    grant("'gcp_oauth_token': {'oauth_token': 'first'}");
    CatalogCredentialStorage storage = admit("gs://b/t");
    grant("'gcp_oauth_token': {'oauth_token': 'unneeded'}");
    assertThat(admit("gs://b/t")).isSameAs(storage);

    now = now.plus(Duration.ofMinutes(50));
    unity.override(call -> Reply.of(502, ""));
    assertThat(storage.grant().credential()).isEqualTo(new TableCredential.BearerToken("first"));
    now = now.plus(Duration.ofMinutes(10));
    assertThatThrownBy(storage::grant).isInstanceOf(MetastoreUnavailableException.class);
    grant("'gcp_oauth_token': {'oauth_token': 'second'}");
    assertThat(storage.grant().credential()).isEqualTo(new TableCredential.BearerToken("second"));

    now = now.plus(Duration.ofMinutes(50));
    unity.override(call -> Reply.of(403, "{'error_code': 'PERMISSION_DENIED'}"));
    assertThatThrownBy(() -> storage.stat("gs://b/t/file"))
        .isInstanceOf(StorageDeniedException.class);
  }

  @Test
  void neverWritesToATable() {
    assertThatThrownBy(() -> admit("file:///t").delete("file:///t/_delta_log/0.json"))
        .isInstanceOf(StorageDeniedException.class)
        .hasMessageContaining("only read");
  }
}
