package io.deltaberg.conformance.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaberg.conformance.Command;
import io.deltaberg.conformance.Programs;
import io.deltaberg.conformance.SelfSigned;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.conformance.operations.Recording.Target;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.StaleElementReferenceException;

/** The web page in Chromium, and the admin API behind it, with authentication on. */
class WebPageIT {
  private static final String ADMIN = "admin-token-0123456789abcdef0123456789";
  private static final String ANALYST = "analyst-token-0123456789abcdef01234567";
  private static final String SECRET = "analyst-secret-0123456789";
  private static final String MARKUP = "<img src=x onerror=alert(1)> \"$(false)\" it's 100% a+b é";
  private static final String SALES = "/admin/v1/warehouses/lake/namespaces/sales/tables/";

  @TempDir static Path folder;
  private static Path lake;
  private static Recording recording;
  private static ServerProcess server;
  private static Browser browser;

  @BeforeAll
  static void start() throws Exception {
    lake = folder.resolve("lake");
    recording = Recording.of(folder.resolve("recording"), 3);
    for (String table :
        List.of(
            "sales/orders",
            "sales/live",
            "hr/salaries",
            "hr/followed",
            "hr/listed",
            "hr/dropped")) {
      recording.create(Target.folder(lake.resolve(table)));
    }
    recording.commit(Target.folder(lake.resolve("sales/orders")), 1);
    recording.commit(Target.folder(lake.resolve("sales/orders")), 2);
    String plain = "\"minReaderVersion\":1,\"minWriterVersion\":2";
    emptyTable(lake.resolve("odd/in side").resolve(MARKUP), plain);
    emptyTable(
        lake.resolve("odd/future"),
        """
        "minReaderVersion":3,"minWriterVersion":7,\
        "readerFeatures":["teleport"],"writerFeatures":["teleport"]\
        """);
    for (String table :
        List.of(
            "archive/sales/orders_2019",
            "archive/sales/orders",
            "sales/orders",
            "a/b/c",
            "a.b/c",
            "a/b.c",
            "menu/cafe\u0301",
            "department_7/team_3/zone_0/a_rather_long_table_name_0037")) {
      emptyTable(folder.resolve("names").resolve(table), plain);
    }
    for (int i = 0; i < 3000; i++) {
      emptyTable(folder.resolve("large/team_%02d/table_%04d".formatted(i / 100, i)), plain);
    }
    Path settings =
        Files.writeString(
            folder.resolve("deltaberg.yaml"),
            """
            warehouses:
              lake: {location: "%s", tables: {hr.followed: {history: {keep: 2}}}}
              large: {location: "%s"}
              names: {location: "%s"}
              remedied: {location: "%s"}
            auth:
              signing-keys: ["0123456789abcdef0123456789abcdef"]
              clients:
                admin: {tokens: ["%s"]}
                analyst: {tokens: ["%s"], secrets: ["%s"]}
              grants:
                - {to: admin, admin: ["*"]}
                - {to: analyst, read: [lake.sales, lake.odd]}
            """
                .formatted(
                    lake,
                    folder.resolve("large"),
                    folder.resolve("names"),
                    Files.createDirectory(folder.resolve("remedied")),
                    ADMIN,
                    ANALYST,
                    SECRET));
    browser = new Browser();
    server = ServerProcess.serve("--config", settings.toString());
  }

  /** A first commit with what delta-rs will not write: any protocol, and markup for a comment. */
  private static void emptyTable(Path table, String protocol) throws IOException {
    String schema =
        """
        {"type":"struct","fields":[{"name":"<b>id</b>","type":"long","nullable":true,\
        "metadata":{"comment":%s}}]}\
        """
            .formatted(new TextNode(MARKUP));
    Files.writeString(
        Files.createDirectories(table.resolve("_delta_log")).resolve("%020d.json".formatted(0)),
        """
        {"commitInfo":{"timestamp":1700000000000,"operation":"<i>CREATE</i>"}}
        {"protocol":{%s}}
        {"metaData":{"id":"7d1d5c7e-0000-4000-8000-000000000000","schemaString":%s,\
        "format":{"provider":"parquet","options":{}},"partitionColumns":[],"configuration":{}}}
        """
            .formatted(protocol, new TextNode(schema)));
  }

  @AfterAll
  static void stop() {
    try (Browser unusedBrowser = browser;
        ServerProcess unusedServer = server) {
      // Closes whichever of them started.
    }
  }

  @AfterEach
  void theBrowserHadNoComplaint() {
    assertThat(browser.complaints()).isEmpty();
  }

  /** An element that is yet to be drawn, or has just been drawn anew, is waited for too. */
  private static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .ignoreExceptionsMatching(
            e -> e instanceof NoSuchElementException || e instanceof StaleElementReferenceException)
        .untilAsserted(assertion);
  }

  private static void expect(String selector, String... texts) {
    eventually(() -> assertThat(browser.texts(selector)).containsExactly(texts));
  }

  /** Lets the page's timers run until it shows these texts. */
  private static void expectInTime(String selector, String... texts) {
    eventually(
        () -> {
          if (!browser.texts(selector).equals(List.of(texts))) {
            browser.tick();
          }
          assertThat(browser.texts(selector)).containsExactly(texts);
        });
  }

  private static String row(String route) {
    return "#tables a[href='#/" + route + "'] small";
  }

  private static void openSignIn(String route) {
    browser.open(server.uri() + "/#/" + route);
    eventually(() -> assertThat(browser.find("#sign-in").isDisplayed()).isTrue());
  }

  private static void open(String route, String token) {
    openSignIn(route);
    browser.find("[name=token]").sendKeys(token, Keys.ENTER);
  }

  @Test
  void signsInWithASecretAndShowsOnlyWhatIsGranted() throws Exception {
    openSignIn("");
    browser.find("[name=id]").sendKeys("analyst");
    browser.find("[name=secret]").sendKeys("wrong-secret", Keys.ENTER);
    expect("#sign-in .error", "Unknown client, or wrong secret.", "");
    browser.screenshot("sign-in");
    browser.find("[name=secret]").clear();
    browser.find("[name=secret]").sendKeys(SECRET, Keys.ENTER);

    expect("#table-count", "4 tables");
    assertThat(browser.texts("#tables .name"))
        .contains("sales.orders")
        .doesNotContain("hr.salaries");
    assertThat(browser.texts("#warehouse option")).containsExactly("lake");

    browser.reload();
    expect("#table-count", "4 tables");
    browser.find("#sign-out").click();
    assertThat(browser.texts("#tables li")).isEmpty();
    browser.reload();
    eventually(() -> assertThat(browser.find("#sign-in").isDisplayed()).isTrue());
  }

  @Test
  void aBadTokenLeadsBackToTheSignIn() {
    open("", "not-a-token");

    expect("#sign-in .error", "", "Sign in again. The token is not valid.");
    browser.find("[name=token]").sendKeys("Bearer " + ANALYST, Keys.ENTER);
    expect("#table-count", "4 tables");
  }

  @Test
  void showsATablesFiguresSchemaAndHistoryInBothColorSchemes() throws Exception {
    open("lake/sales/orders/", ANALYST);

    expect("h1:is(main *)", "sales.orders");
    expect(".title .badge", "Current");
    assertThat(browser.texts(".figures dd")).startsWith("2", "9", "6").endsWith("v2");
    expect("[aria-label=Schema] td:first-child", "order_id", "regionpartition", "amount");
    expect("[aria-label=Schema] td:last-child", "long", "string", "decimal(9, 2)");
    expect("[aria-label=Schema] header span", "Partitioned by region");
    expect("[aria-label=Timeline] td:nth-child(1)", "2", "1", "0");
    expect("[aria-label=Timeline] td:nth-child(2)", "WRITE", "WRITE", "WRITE");
    expect("[aria-label=Timeline] td:nth-child(4)", "+3", "+3", "+3");
    expect("[aria-label=Timeline] td:nth-child(5)", "9", "6", "3");
    expect(".readout b", "9", "6");
    assertThat(browser.find(".chart .line").getDomAttribute("d")).doesNotContain("NaN");
    assertThat(browser.texts("#refresh")).as("only admins refresh").isEmpty();

    browser.useColorScheme("dark");
    String dark = browser.find("body").getCssValue("background-color");
    browser.screenshot("table-dark");
    browser.useColorScheme("light");
    assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(dark);
    browser.screenshot("table");
  }

  @Test
  void theRefreshButtonShowsANewCommit() throws Exception {
    open("lake/sales/live", ADMIN);
    expect(".figures div:first-child dd", "0");

    recording.commit(Target.folder(lake.resolve("sales/live")), 1);
    browser.find("#refresh").click();

    expect(".figures div:first-child dd", "1");
    expect("#tables [aria-current] small", "v1");
  }

  @Test
  void followsAnOpenTableThroughCommitsARebuildAndARefusal() throws Exception {
    Path table = lake.resolve("hr/followed");
    open("lake/hr/followed", ADMIN);
    expect(".figures div:first-child dd", "0");

    recording.commit(Target.folder(table), 1);
    recording.commit(Target.folder(table), 2);
    expectInTime(".figures div:first-child dd", "2");
    expect("[aria-label=Timeline] header span", "2 versions; those before 1 are not served");
    expect("[aria-label=Timeline] td:nth-child(4)", "+3", "–");

    Files.move(table.resolve("_deltaberg/manifests"), folder.resolve("lost-manifests"));
    new Http(server.uri(), ADMIN).post(SALES.replace("sales", "hr") + "followed/refresh", "");
    expectInTime("[aria-label=Events] tr:first-child td:nth-child(2)", "rebuild");
    browser.screenshot("events");

    Files.move(
        Files.writeString(
            folder.resolve("commit"),
            """
            {"protocol":{"minReaderVersion":3,"minWriterVersion":7,\
            "readerFeatures":["teleport"],"writerFeatures":["teleport"]}}
            """),
        table.resolve("_delta_log/%020d.json".formatted(3)));
    expectInTime(".title .badge", "Refused");
    Files.move(table, folder.resolve("refused"));
  }

  @Test
  void theListCallsCurrentOnlyWhatItHasJustCompared() throws Exception {
    open("lake", ADMIN);
    expect(row("lake/hr/listed"), "not checked");
    new Http(server.uri(), ADMIN).get("/v1/lake/namespaces/hr/tables/listed");
    expectInTime(row("lake/hr/listed"), "v0");

    recording.commit(Target.folder(lake.resolve("hr/listed")), 1);
    expectInTime(row("lake/hr/listed"), "behind");

    open("names", ADMIN);
    eventually(
        () ->
            assertThat(browser.find("[aria-label='Needs attention'] .empty").getText())
                .startsWith("Not checked: "));
  }

  @Test
  void showsAnAdminTheSettingsInForceAnErrorInTheirFileAndWhoMayReadWhat() throws Exception {
    open("lake/sales/orders", ADMIN);
    eventually(
        () ->
            assertThat(browser.texts("[aria-label=Settings] td"))
                .containsSequence("copy", "never"));
    browser.find(".brand").click();
    expect("#grantee option", "Choose…", "admin", "analyst");
    browser.choose("#grantee", "analyst");
    expect("[aria-label=Access] th", "May read 4 tables");

    Path file = folder.resolve("deltaberg.yaml");
    String sound = Files.readString(file);
    try {
      Files.writeString(file, sound + "prot: 1");
      eventually(
          () -> {
            browser.tick();
            assertThat(browser.find("#settings-status").getText()).contains("unknown key 'prot'");
          });
      browser.screenshot("settings-error");
    } finally {
      Files.writeString(file, sound);
    }
    expectInTime("#settings-status", "");
  }

  @Test
  void aRemedyWorksWhenItIsPastedIntoASettingsFile() throws Exception {
    Path commit = folder.resolve("remedied/sales/t/_delta_log/%020d.json".formatted(0));
    emptyTable(commit.getParent().getParent(), "\"minReaderVersion\":1,\"minWriterVersion\":2");
    String odd = "{\\\"name\\\":\\\"span\\\",\\\"type\\\":\\\"teleport\\\",\\\"nullable\\\":true},";
    Files.writeString(commit, Files.readString(commit).replace("\\\":[{", "\\\":[" + odd + "{"));
    open("remedied/sales/t", ADMIN);
    expect(".title .badge", "Refused");
    browser.screenshot("remedy");

    String pasted =
        browser.texts(".notice pre").get(0) + "\n    location: " + folder.resolve("remedied");
    Path file = Files.writeString(folder.resolve("pasted.yaml"), pasted);

    assertThat(
            Command.output(ServerProcess.command(List.of("inspect", "--config", file.toString()))))
        .contains("1 served");
  }

  @Test
  void aTableWhoseFolderIsGoneTurnsRed() throws Exception {
    open("lake/hr/dropped", ADMIN);
    expect(row("lake/hr/dropped"), "v0");
    expect(".title .badge", "Current");

    Files.move(lake.resolve("hr/dropped"), folder.resolve("dropped"));
    browser.find("#refresh").click();

    expect(row("lake/hr/dropped"), "gone");
    expect("main .notice", "Table does not exist: hr.dropped.");
  }

  @Test
  void tellsNamesApartAndOpensTheOneThatIsTypedInFull() throws Exception {
    open("names", ADMIN);
    expect("#table-count", "8 tables");
    assertThat(browser.texts("#tables .name")).contains("a.b.c", "`a.b`.c", "a.`b.c`");
    assertThat(browser.fits("#tables .name")).isTrue();

    browser.find("#search").sendKeys("sales.orders", Keys.ENTER);
    expect("h1:is(main *)", "sales.orders");
    browser.reload();
    expect("#table-count", "3 of 8 tables");
    browser.find("#search").sendKeys(Keys.chord(Keys.CONTROL, "a"), "caf\u00e9");
    expect("#tables .name", "menu.cafe\u0301");
  }

  @Test
  void theNextUserGetsNothingOfTheLastOnesAndAPhoneCanSignOut() throws Exception {
    open("names/sales/orders", ADMIN);
    expect(".title .badge", "Current");
    browser.find("#search").sendKeys("archive");
    browser.useWidth(375);
    try {
      browser.screenshot("phone");
      assertThat(browser.fits("#sign-out, body")).isTrue();
    } finally {
      browser.useWidth(0);
    }

    browser.find("#sign-out").click();
    browser.find("[name=token]").sendKeys(ANALYST, Keys.ENTER);

    expect("h1:is(main *)", "lake");
    expect("#table-count", "4 tables");
  }

  @Test
  void overTlsAnOidcUserIsSignedOutAtExpiryAndToldWhenTheServerIsGone() throws Exception {
    Path small = folder.resolve("small");
    recording.create(Target.folder(small.resolve("sales/orders")));
    try (SignInProvider provider = new SignInProvider();
        ServerProcess secure = serveOverTls(small, provider)) {
      String token = provider.token("alice", Instant.now().plus(Duration.ofDays(1)));
      browser.open(secure.uri() + "/#/lake/sales/orders");
      eventually(() -> assertThat(browser.find("#sign-in").isDisplayed()).isTrue());
      browser.find("[name=token]").sendKeys(token, Keys.ENTER);
      expect(".title .badge", "Current");
      expect(row("lake/sales/orders"), "v0");
      assertThat(browser.texts("#snippet").get(0)).contains("https://", "YOUR_TOKEN");

      browser.swapToken(provider.token("alice", Instant.now().minus(Duration.ofDays(1))));
      browser.tick();
      eventually(
          () -> assertThat(browser.find("#token-form .error").getText()).contains("expired"));
      assertThat(browser.texts("#tables li, main *")).isEmpty();

      browser.find("[name=token]").sendKeys(token, Keys.ENTER);
      expect(row("lake/sales/orders"), "v0");
      browser.find("#tables a").click();
      expect(".title .badge", "Current");

      secure.kill();
      expectInTime(".title .badge", "Not checked");
      expect(row("lake/sales/orders"), "not checked");
      eventually(() -> assertThat(browser.find("#offline").getText()).contains("did not answer"));
      browser.screenshot("offline");
    }
  }

  private static ServerProcess serveOverTls(Path small, SignInProvider provider) throws Exception {
    String settings =
        """
        warehouses: {lake: {location: "%s"}}
        tls: %s
        auth:
          oidc: [{issuer: "%s", jwks-uri: "%3$s/keys", audience: deltaberg}]
          grants: [{to: "user:alice", read: [lake]}]
        """
            .formatted(small, SelfSigned.in(folder).settings(), provider.issuer());
    return ServerProcess.serve(
        "--config", Files.writeString(folder.resolve("tls.yaml"), settings).toString());
  }

  @Test
  void aListingThatFailsLeavesTablesReadable() {
    browser.open(server.uri() + "/#/lake/sales/orders");
    eventually(() -> assertThat(browser.find("#sign-in").isDisplayed()).isTrue());
    browser.block("*/lake/tables");
    try {
      browser.find("[name=token]").sendKeys(ANALYST, Keys.ENTER);

      expect(".title .badge", "Current");
      expect("#list-error", "Cannot list the tables. The server did not answer.");
    } finally {
      browser.block();
    }
    expectInTime("#table-count", "4 tables");
  }

  @Test
  void showsATableThatIsBehindAsItLastWasAndSaysWhy() throws Exception {
    Path table = lake.resolve("hr/salaries");
    open("lake/hr/salaries", ADMIN);
    expect(".title .badge", "Current");
    Path ours = table.resolve("_deltaberg");
    Path aside = Files.move(ours, folder.resolve("aside"));
    Files.createFile(ours);
    recording.commit(Target.folder(table), 1);

    browser.reload();
    expect(".title .badge", "Behind");
    expect(".figures div:first-child dd", "0");
    assertThat(browser.find(".notice").getText()).contains("_deltaberg");
    browser.screenshot("behind");

    Files.delete(ours);
    Files.move(aside, ours);
    browser.find("#refresh").click();
    expect(".title .badge", "Current");
  }

  @Test
  void explainsARefusalAndListsItForAttention() throws Exception {
    open("lake/odd/future", ADMIN);

    expect(".notice dt", "Cause", "Remedy");
    assertThat(browser.texts(".notice dd").get(0)).contains("teleport");
    browser.screenshot("refused");
    eventually(() -> assertThat(browser.texts("#tables .refused")).hasSize(1));
    browser.find(".chip.refused").click();
    expect("#tables .name", "odd.future");
    browser.find(".brand").click();
    eventually(
        () ->
            assertThat(browser.texts("[aria-label='Needs attention'] td:first-child"))
                .contains("odd.future"));
    browser.screenshot("overview");
  }

  @Test
  void namesAndCommentsStayTextOnThePageAndInItsSnippets() throws Exception {
    open("", ANALYST);
    expect("#table-count", "4 tables");
    browser.find("#search").sendKeys("onerror", Keys.ENTER);

    expect(".column small", MARKUP);
    expect("h1:is(main *)", "odd.in side." + MARKUP);
    expect(".column", "<b>id</b>" + MARKUP);
    expect(".operation", "<i>CREATE</i>");
    assertThat(browser.texts("#browser :is(img, i, .column b)")).isEmpty();
    browser.screenshot("markup");

    String python = Programs.tool("py/bin/python").toString();
    assertThat(runSnippet(python)).contains("<b>id</b>: int64");
    browser.find("[role=tab]").sendKeys(Keys.ARROW_LEFT);
    expect("[role=tab][aria-selected=true]", "curl");
    Programs.onPath("curl");
    assertThat(runSnippet("bash")).contains("\"metadata-location\"");
  }

  private static String runSnippet(String interpreter) throws Exception {
    String snippet = browser.texts("#snippet").get(0).replace("YOUR_TOKEN", ANALYST);
    return Command.output(new ProcessBuilder(interpreter, "-c", snippet));
  }

  @Test
  void searchesThreeThousandTablesByKeyboardAndLoadsOnlyTheChosenOne() throws Exception {
    open("large", ADMIN);
    expect("#table-count", "3,000 tables");

    browser.find(".brand").sendKeys("/");
    browser.focused().sendKeys("TEAM_12 e_123");
    expect("#table-count", "10 of 3,000 tables");
    for (Keys key : List.of(Keys.DOWN, Keys.END, Keys.UP, Keys.ENTER)) {
      browser.focused().sendKeys(key);
    }

    expect(".title .badge", "Current");
    expect("h1:is(main *)", "team_12.table_1238");
    assertThat(new Http(server.uri(), ADMIN).meter("deltaberg_tables", "\"large\"")).isEqualTo(1);
  }

  @Test
  void theApiHidesWhatIsNotGrantedAndLetsOnlyAdminsRefresh() throws Exception {
    Http analyst = new Http(server.uri(), ANALYST);
    String hr = "/admin/v1/warehouses/lake/namespaces/hr/tables/";

    assertThat(new Http(server.uri(), null).get(SALES + "orders").statusCode()).isEqualTo(401);
    assertThat(analyst.get("/admin/v1/warehouses/large/tables").statusCode()).isEqualTo(404);
    assertThat(analyst.get(hr + "salaries").body().replace("salaries", "nothing"))
        .contains("NoSuchTableException")
        .isEqualTo(analyst.get(hr + "nothing").body());
    assertThat(analyst.post(SALES + "orders/refresh", "").statusCode()).isEqualTo(403);

    Http admin = new Http(server.uri(), ADMIN);
    JsonNode refreshed = Http.parse(admin.post(SALES + "orders/refresh", ""));
    assertThat(refreshed.get("delta-version").asInt()).isEqualTo(2);
    assertThat(refreshed.get("metadata-location"))
        .isEqualTo(admin.json("/v1/lake/namespaces/sales/tables/orders").get("metadata-location"));
    assertThat(admin.post(SALES + "nothing/refresh", "").statusCode()).isEqualTo(404);
  }

  @Test
  void servesThePagesOwnFilesUnderAStrictPolicyAndNothingElse() throws Exception {
    Http anyone = new Http(server.uri(), null);
    HttpResponse<String> page = anyone.get("/");

    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe", "http", "*");
    for (String file : List.of("PageRoutes.class", "..%2F..%2F..%2Flogback.xml", "nothing.js")) {
      assertThat(anyone.get("/assets/" + file).statusCode()).as(file).isEqualTo(404);
    }
  }
}
