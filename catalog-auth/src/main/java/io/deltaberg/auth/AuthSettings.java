package io.deltaberg.auth;

import static io.deltaberg.config.error.InvalidSettingException.require;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.config.error.InvalidSettingException;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code auth} section of the settings: who may call, and what each may do.
 *
 * @param signingKeys the first signs new tokens and all verify, so that keys can rotate
 * @param maxRenewal how long after presenting its secret a client may go on exchanging tokens
 * @param trustedProxies addresses and CIDR ranges
 */
public record AuthSettings(
    List<String> signingKeys,
    Map<String, Client> clients,
    List<Oidc> oidc,
    List<Grant> grants,
    Duration tokenLifetime,
    Duration maxRenewal,
    List<String> trustedProxies) {

  private static final int MIN_KEY_LENGTH = 32;
  private static final int MIN_SECRET_LENGTH = 8;
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,127}");

  public AuthSettings(
      @Nullable List<String> signingKeys,
      @Nullable Map<String, Client> clients,
      @Nullable List<Oidc> oidc,
      @Nullable List<Grant> grants,
      @Nullable Duration tokenLifetime,
      @Nullable Duration maxRenewal,
      @Nullable List<String> trustedProxies) {
    this.signingKeys = secrets("signing-keys", signingKeys, MIN_KEY_LENGTH);
    this.clients = clients(requireNonNullElse(clients, Map.of()));
    this.oidc = entries("oidc", oidc);
    this.grants = entries("grants", grants);
    this.tokenLifetime = requireNonNullElse(tokenLifetime, Duration.ofHours(1));
    this.maxRenewal = requireNonNullElse(maxRenewal, Duration.ofHours(24));
    this.trustedProxies = entries("trusted-proxies", trustedProxies);
    this.trustedProxies.forEach(TrustedProxies::range);

    require(
        !this.clients.isEmpty() || !this.oidc.isEmpty(),
        "clients",
        "auth needs 'clients' or 'oidc', or nobody could sign in");
    require(
        !this.signingKeys.isEmpty()
            || this.clients.values().stream().allMatch(client -> client.secrets().isEmpty()),
        "clients",
        "clients with 'secrets' need 'signing-keys'; make one with: openssl rand -hex 32");
    require(
        this.tokenLifetime.toSeconds() >= 1,
        "token-lifetime",
        "token-lifetime must be at least 1s");
    require(!this.maxRenewal.isNegative(), "max-renewal", "max-renewal must not be negative");
    require(
        this.oidc.stream().map(Oidc::issuer).distinct().count() == this.oidc.size(),
        "oidc",
        "oidc lists one issuer twice");
    require(
        this.oidc.stream().map(Oidc::prefix).distinct().count() == this.oidc.size(),
        "oidc",
        "oidc issuers need different values of 'name', so that grants can tell their users apart");
    for (Grant grant : this.grants) {
      require(
          this.clients.containsKey(grant.to())
              || this.oidc.stream().anyMatch(provider -> provider.canIdentify(grant.to())),
          "grants",
          "a grant is to '%s', which is not a client, nor user:ID, group:ID or role:ID of an oidc issuer"
              .formatted(grant.to()));
    }
  }

  /** Every client, and every user and group that has a grant, in name order. */
  public List<Principal> grantees() {
    return Stream.concat(clients.keySet().stream(), grants.stream().map(Grant::to))
        .distinct()
        .sorted()
        .map(name -> Principal.of(name, Set.of(), grants))
        .toList();
  }

  @Override
  public String toString() {
    return "AuthSettings[clients=%s, oidc=%s, grants=%s]".formatted(clients.keySet(), oidc, grants);
  }

  /**
   * A program that signs in to this server.
   *
   * @param secrets OAuth2 client secrets, any of which is accepted
   * @param tokens long-lived bearer tokens, any of which is accepted
   */
  public record Client(List<String> secrets, List<String> tokens) {
    public Client(@Nullable List<String> secrets, @Nullable List<String> tokens) {
      this.secrets = AuthSettings.secrets("secrets", secrets, MIN_SECRET_LENGTH);
      this.tokens = AuthSettings.secrets("tokens", tokens, MIN_KEY_LENGTH);
      require(
          !this.secrets.isEmpty() || !this.tokens.isEmpty(),
          "secrets",
          "a client needs 'secrets' or 'tokens'");
    }

    @Override
    public String toString() {
      return "Client[%d secrets, %d tokens]".formatted(secrets.size(), tokens.size());
    }
  }

  /**
   * An identity provider whose tokens are accepted.
   *
   * @param jwksUri where its keys are; found by OpenID discovery if null
   * @param name when set, grants call its users {@code NAME/user:ID} and {@code NAME/group:ID}
   */
  public record Oidc(
      String issuer,
      String audience,
      @Nullable String jwksUri,
      String subjectClaim,
      String groupsClaim,
      @Nullable String name) {

    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

    public Oidc(
        @Nullable String issuer,
        @Nullable String audience,
        @Nullable String jwksUri,
        @Nullable String subjectClaim,
        @Nullable String groupsClaim,
        @Nullable String name) {
      this.issuer = required("issuer", issuer);
      this.audience = required("audience", audience);
      this.jwksUri = jwksUri;
      this.subjectClaim = requireNonNullElse(subjectClaim, "sub");
      this.groupsClaim = requireNonNullElse(groupsClaim, "groups");
      this.name = name;
      secureUri(requireNonNullElse(jwksUri, this.issuer));
      if (name != null) {
        checkId("name", "an issuer's name", name);
      }
    }

    /** Whoever can change the keys in transit can sign in as anyone. */
    static URI secureUri(String text) {
      URI uri = URI.create(text);
      boolean secure =
          uri.getHost() != null
              && ("https".equals(uri.getScheme())
                  || ("http".equals(uri.getScheme()) && LOOPBACK.contains(uri.getHost())));
      if (!secure) {
        throw new IllegalArgumentException(
            "an identity provider's address must be an https URL: " + text);
      }
      return uri;
    }

    String user(String subject) {
      return prefix() + "user:" + subject;
    }

    String group(String group) {
      return prefix() + "group:" + group;
    }

    String role(String role) {
      return prefix() + "role:" + role;
    }

    private String prefix() {
      return name == null ? "" : name + "/";
    }

    private boolean canIdentify(String grantee) {
      return grantee.startsWith(user(""))
          || grantee.startsWith(group(""))
          || grantee.startsWith(role(""));
    }
  }

  /** Gives {@code to} a privilege on each listed {@link Securable} and on everything inside it. */
  public record Grant(String to, List<String> read, List<String> write, List<String> admin) {
    public Grant(
        @Nullable String to,
        @Nullable List<String> read,
        @Nullable List<String> write,
        @Nullable List<String> admin) {
      this.to = required("to", to);
      this.read = securables("read", read);
      this.write = securables("write", write);
      this.admin = securables("admin", admin);
    }

    List<Securable> on(Privilege privilege) {
      List<String> names =
          switch (privilege) {
            case READ -> read;
            case WRITE -> write;
            case ADMIN -> admin;
          };
      return names.stream().map(Securable::parse).toList();
    }

    private static List<String> securables(String key, @Nullable List<String> names) {
      List<String> checked = entries(key, names);
      checked.forEach(Securable::parse);
      return checked;
    }
  }

  private static Map<String, Client> clients(Map<String, Client> clients) {
    Set<String> tokens = new HashSet<>();
    clients.forEach(
        (id, client) -> {
          checkId("clients", "a client's id", id);
          require(
              client != null, "clients", "client '%s' needs 'secrets' or 'tokens'".formatted(id));
          require(
              client.tokens().stream().allMatch(tokens::add),
              "clients",
              "a token of client '%s' is listed twice".formatted(id));
        });
    return Map.copyOf(clients);
  }

  private static void checkId(String key, String what, String id) {
    require(
        ID.matcher(id).matches(),
        key,
        "%s may hold only letters, digits and . _ @ -, but is '%s'".formatted(what, id));
  }

  private static List<String> secrets(String key, @Nullable List<String> values, int minLength) {
    // A secret mounted from a file often ends in a newline that no client sends.
    List<String> secrets = entries(key, values).stream().map(String::strip).toList();
    require(
        secrets.stream().allMatch(secret -> secret.length() >= minLength),
        key,
        "each of '%s' needs at least %d characters; make one with: openssl rand -hex 32"
            .formatted(key, minLength));
    return secrets;
  }

  private static <T> List<T> entries(String key, @Nullable List<T> values) {
    if (values == null) {
      return List.of();
    }
    require(
        values.stream().allMatch(Objects::nonNull), key, "'%s' has an empty entry".formatted(key));
    return List.copyOf(values);
  }

  private static String required(String key, @Nullable String value) {
    if (value == null || value.isBlank()) {
      throw new InvalidSettingException(key, "'%s' is required".formatted(key));
    }
    return value;
  }
}
