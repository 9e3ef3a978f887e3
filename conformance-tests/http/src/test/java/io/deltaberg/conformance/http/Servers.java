package io.deltaberg.conformance.http;

import com.nimbusds.jose.JOSEException;
import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives test classes the two servers that they share, which stop when the last test is over. */
final class Servers implements ParameterResolver {
  static final Map<String, String> QUICK_START = Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1");

  /** A read-only server without auth. */
  static final class Open implements AutoCloseable {
    final Lake lake;
    final Lake spare;
    final Client client;

    Open() throws IOException, InterruptedException {
      Path folder = newFolder();
      lake = new Lake(folder.resolve("lake")).tables("top", "sales/orders", "sales/eu/returns");
      spare = new Lake(folder.resolve("spare")).tables("other/t");
      new Lake(folder.resolve("outside")).tables("t");
      client =
          start(
              folder,
              "warehouses: {lake: {location: '%s'}, spare: {location: '%s'}}"
                  .formatted(lake.root(), spare.root()));
    }

    @Override
    public void close() {
      client.server().close();
    }
  }

  /** A writable server with auth. Every secret starts with {@link #SECRET_MARK}. */
  static final class Secured implements AutoCloseable {
    static final String SECRET_MARK = "hush";
    static final String SECRET = "hush+first/%41=";
    static final String NEXT_SECRET = "hush-second";
    static final String ADMIN = "hush-admin-" + "0".repeat(32);
    static final String ONE_TABLE = "hush-one-table-" + "0".repeat(32);
    static final String NO_GRANTS = "hush-no-grants-" + "0".repeat(32);

    private static final String SETTINGS =
        """
        warehouses:
          lake: {location: '%s'}
          vault: {location: '%s'}
        writable: true
        auth:
          signing-keys: [hush-signing-key-0123456789abcdef]
          clients:
            analyst: {secrets: ['%s', '%s']}
            forgetful: {secrets: [hush-forgotten]}
            admin: {tokens: [%s]}
            one-table: {tokens: [%s]}
            no-grants: {tokens: [%s]}
          oidc:
            - {issuer: '%s', audience: deltaberg}
            - {issuer: '%s', audience: deltaberg, name: partner, subject-claim: email}
            - {issuer: '%s', audience: deltaberg, name: down}
          grants:
            - {to: analyst, read: [lake.sales]}
            - {to: admin, admin: ['*']}
            - {to: one-table, read: [lake.sales.t1]}
            - {to: 'user:alice', read: [lake.hr]}
            - {to: 'group:finance', read: [vault]}
            - {to: 'partner/user:bob@example.com', read: [lake.sales]}
        """;

    final Lake lake;
    final IdentityProvider provider;
    final Client client;

    Secured() throws IOException, InterruptedException, JOSEException {
      Path folder = newFolder();
      lake =
          new Lake(folder.resolve("lake")).tables("sales/t1", "sales/t10", "sales/eu/t", "hr/pay");
      Lake vault = new Lake(folder.resolve("vault")).tables("books/ledger");
      provider = new IdentityProvider();
      client =
          start(
              folder,
              SETTINGS.formatted(
                  lake.root(),
                  vault.root(),
                  SECRET,
                  NEXT_SECRET,
                  ADMIN,
                  ONE_TABLE,
                  NO_GRANTS,
                  provider.issuer("main"),
                  provider.issuer("partner"),
                  provider.issuer(IdentityProvider.DOWN)));
    }

    @Override
    public void close() {
      client.server().close();
      provider.close();
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return List.of(Open.class, Secured.class).contains(parameter.getParameter().getType());
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.GLOBAL)
        .getOrComputeIfAbsent(parameter.getParameter().getType());
  }

  static Client start(Path folder, String settings) throws IOException, InterruptedException {
    Path file = Files.writeString(folder.resolve("settings.yaml"), settings);
    return new Client(
        ServerProcess.start(
            List.of("serve", "--port", "0", "--config", file.toString()), QUICK_START));
  }

  private static Path newFolder() throws IOException {
    return Files.createTempDirectory(Path.of("target").toAbsolutePath(), "server");
  }
}
