package io.deltaberg.http;

import io.deltaberg.auth.AuthenticationException.Rejected;
import io.deltaberg.auth.Authenticator;
import io.deltaberg.auth.Principal;
import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.Securable;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.catalog.Warehouses;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Lets a request through to its route's handler if it has the {@link Access} that is needed. */
public final class RequestAuthorizer {
  private static final String BEARER = "Bearer ";
  private static final String LOOPBACK = "(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?";
  private static final Pattern LOOPBACK_HOST = Pattern.compile("(?i)" + LOOPBACK);
  private static final Pattern LOOPBACK_ORIGIN = Pattern.compile("(?i)https?://" + LOOPBACK);

  private final Warehouses catalog;
  private final @Nullable Authenticator authenticator;

  public RequestAuthorizer(Warehouses catalog, @Nullable Authenticator authenticator) {
    this.catalog = catalog;
    this.authenticator = authenticator;
  }

  boolean hasGrants() {
    return authenticator != null;
  }

  static void authorize(Route route, Call call) {
    switch (route.access()) {
      case PUBLIC, SIGNED_IN -> {}
      case SEE -> authorize(call, null);
      case READ -> authorize(call, Privilege.READ);
      case WRITE -> authorize(call, Privilege.WRITE);
      case ADMIN -> authorize(call, Privilege.ADMIN);
    }
  }

  /** The warehouse of that name, or the first for null, unless it is hidden from the caller. */
  public Warehouse warehouse(Caller caller, @Nullable String name) {
    Warehouse warehouse =
        name == null
            ? catalog.defaultWarehouse()
            : catalog.warehouse(name).orElseThrow(() -> Caller.noSuchWarehouse(name));
    if (!caller.sees(warehouse)) {
      throw caller.denied(warehouse.name(), "hidden", Caller.noSuchWarehouse(name));
    }
    return warehouse;
  }

  Caller identify(Route route, Request request, String requestId) {
    String peer = Request.getRemoteAddr(request);
    if (authenticator == null) {
      requireLocal(request);
      return new Caller(Principal.UNRESTRICTED, peer, null, requestId, false);
    }
    String address = authenticator.proxies().callerAddress(peer, forwardedFor(request));
    Caller unknown = new Caller(Principal.NOBODY, address, reader(request), requestId, true);
    if (route.access() == Access.PUBLIC) {
      return unknown;
    }
    try {
      String header = request.getHeaders().get("Authorization");
      if (header == null || !header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
        throw new Rejected("This needs the header 'Authorization: Bearer TOKEN'");
      }
      return unknown.as(authenticator.authenticate(header.substring(BEARER.length()).strip()));
    } catch (Rejected e) {
      throw unknown.denied(route, String.valueOf(e.getMessage()), e);
    }
  }

  /** Split at every comma, so that a caller's open quotation mark cannot hide a proxy's entry. */
  private static List<String> forwardedFor(Request request) {
    return Call.headerItems(request, "X-Forwarded-For");
  }

  /** Iceberg's Java client leaves the user agent to its HTTP library, and has its own header. */
  private static @Nullable String reader(Request request) {
    String agent = request.getHeaders().get("User-Agent");
    String version = request.getHeaders().get("X-Client-Version");
    if (version == null) {
      return agent;
    }
    return agent == null ? version : agent + "; " + version;
  }

  /**
   * Listening on loopback does not keep out a web page in the user's browser: it can point its own
   * host name at 127.0.0.1, or post a form there.
   */
  private static void requireLocal(Request request) {
    String host = request.getHeaders().get("Host");
    String origin = request.getHeaders().get("Origin");
    if ((host != null && !LOOPBACK_HOST.matcher(host).matches())
        || (origin != null && !LOOPBACK_ORIGIN.matcher(origin).matches())) {
      throw new ForbiddenException(
          "Without 'auth' in its settings, this server answers only requests whose Host and Origin"
              + " are localhost, 127.0.0.1 or [::1]");
    }
  }

  /** A null privilege asks only that the target be visible. */
  private static void authorize(Call call, @Nullable Privilege privilege) {
    Caller caller = call.caller();
    Warehouse warehouse = call.warehouse();
    Privilege onLeaf = privilege == null ? Privilege.READ : privilege;
    if (call.hasPathParameter("table")) {
      caller.requireOnTable(onLeaf, warehouse, call.table());
    } else if (call.hasPathParameter("view")) {
      caller.requireOnView(onLeaf, warehouse, call.table());
    } else {
      Namespace namespace =
          call.hasPathParameter("namespace") ? call.namespace() : Namespace.empty();
      caller.requireVisible(warehouse, namespace);
      if (privilege != null) {
        Securable target = Caller.securable(warehouse, namespace);
        caller.require(privilege, target);
      }
    }
  }
}
