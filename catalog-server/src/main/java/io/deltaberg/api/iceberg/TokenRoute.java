package io.deltaberg.api.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.deltaberg.auth.AccessToken;
import io.deltaberg.auth.AuditEvent;
import io.deltaberg.auth.AuthenticationException;
import io.deltaberg.auth.Authenticator;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.ErrorReply;
import io.deltaberg.http.HttpException;
import io.deltaberg.http.RouteTable;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;

/**
 * The OAuth2 token endpoint: client credentials (RFC 6749), and the token exchange (RFC 8693) by
 * which Iceberg's Java client renews. Scopes are ignored, because grants alone decide access.
 */
final class TokenRoute {
  private static final String PATH = "/v1/oauth/tokens";
  private static final String CLIENT_CREDENTIALS = "client_credentials";
  private static final String TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
  private static final String BASIC = "Basic ";

  private record Credentials(String clientId, List<String> spellings) {}

  private final @Nullable Authenticator authenticator;

  TokenRoute(@Nullable Authenticator authenticator) {
    this.authenticator = authenticator;
  }

  void addTo(RouteTable routes) {
    routes.add("POST", PATH, Access.PUBLIC, call -> call.awaitForm(this::handle));
  }

  private void handle(Call call) {
    call.replyHeader("Cache-Control", "no-store");
    try {
      Fields form = call.form();
      String grantType = form.getValue("grant_type");
      if (authenticator == null) {
        throw new BadRequestException(
            "This server has no 'auth' settings and needs no token. Remove the client's credential");
      } else if (grantType == null) {
        throw new BadRequestException("The form has no grant_type");
      } else if (grantType.equals(CLIENT_CREDENTIALS) || grantType.equals(TOKEN_EXCHANGE)) {
        grant(call, authenticator, form, grantType);
      } else {
        String supported = "grant_type must be " + CLIENT_CREDENTIALS + " or " + TOKEN_EXCHANGE;
        refuse(call, 400, OAuth2Properties.UNSUPPORTED_GRANT_TYPE_ERROR, supported);
      }
    } catch (BadRequestException | HttpException e) {
      refuse(call, OAuth2Properties.INVALID_REQUEST_ERROR, e);
    }
  }

  /**
   * Credentials decide whenever they are sent. A Java client whose exchange failed repeats it with
   * its credentials and a subject token that may have expired.
   */
  private static void grant(Call call, Authenticator authenticator, Fields form, String grantType) {
    Optional<Credentials> credentials = basic(call).or(() -> inForm(form));
    boolean renewal = credentials.isEmpty() && grantType.equals(TOKEN_EXCHANGE);
    try {
      AccessToken token;
      if (renewal) {
        token = authenticator.renew(subjectToken(form));
      } else {
        Credentials sent =
            credentials.orElseThrow(
                () -> new AuthenticationException.Rejected("Send client_id and client_secret"));
        token = authenticator.login(sent.clientId(), sent.spellings(), call.caller().address());
      }
      Caller caller = call.caller();
      new AuditEvent(
              "login",
              token.client(),
              PATH,
              grantType,
              caller.address(),
              caller.reader(),
              caller.requestId())
          .log();
      call.json(
          OAuthTokenResponse.builder()
              .withToken(token.value())
              .withTokenType("bearer")
              .withIssuedTokenType(OAuth2Properties.ACCESS_TOKEN_TYPE)
              .setExpirationInSeconds(Math.toIntExact(token.lifetime().toSeconds()))
              .build());
    } catch (AuthenticationException e) {
      // Not the client id that was sent: users who swap the two fields would log their secret.
      call.caller().audit("deny", "POST " + PATH, e.getMessage());
      if (renewal) {
        refuse(call, 400, OAuth2Properties.INVALID_GRANT_ERROR, String.valueOf(e.getMessage()));
      } else {
        refuse(call, OAuth2Properties.INVALID_CLIENT_ERROR, e);
      }
    }
  }

  private static String subjectToken(Fields form) {
    String token = form.getValue("subject_token");
    if (token == null) {
      throw new BadRequestException("The form has no subject_token");
    }
    return token;
  }

  private static Optional<Credentials> inForm(Fields form) {
    String id = form.getValue("client_id");
    String secret = form.getValue("client_secret");
    return id == null || secret == null
        ? Optional.empty()
        : Optional.of(new Credentials(id, List.of(secret)));
  }

  /** Any other scheme is ignored: PyIceberg sends a stale token here, or "Bearer None". */
  private static Optional<Credentials> basic(Call call) {
    String header = call.header("Authorization");
    if (header == null || !header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
      return Optional.empty();
    }
    String[] pair;
    try {
      pair =
          new String(Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8)
              .split(":", 2);
    } catch (IllegalArgumentException e) {
      throw new BadRequestException(e, "Basic credentials must be Base64");
    }
    if (pair.length < 2) {
      throw new BadRequestException("Basic credentials must be CLIENT_ID:SECRET");
    }
    // RFC 6749 has both parts form-encoded. Some clients do that; Iceberg's and curl do not.
    return Optional.of(
        new Credentials(formDecoded(pair[0]), List.of(pair[1], formDecoded(pair[1]))));
  }

  private static String formDecoded(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      return text;
    }
  }

  private static void refuse(Call call, String error, RuntimeException cause) {
    ErrorReply failure = ErrorReply.of(cause).orElseThrow(() -> cause);
    failure.headers().forEach(call::replyHeader);
    refuse(call, failure.status(), error, failure.message());
  }

  private static void refuse(Call call, int status, String error, String description) {
    call.status(status).json(Map.of("error", error, "error_description", description));
  }
}
