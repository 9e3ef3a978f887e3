package io.deltaberg.api.iceberg;

import io.deltaberg.auth.Authenticator;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.catalog.Warehouses;
import io.deltaberg.http.RequestAuthorizer;
import io.deltaberg.http.RouteTable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of Iceberg's REST API that every server has, with or without the writable overlay. */
public final class IcebergRoutes {
  private IcebergRoutes() {}

  /**
   * Adds the routes, and returns the authorizer that accepts the tokens which they issue.
   *
   * @param vendors by warehouse name, for the warehouses that vend credentials
   */
  public static RequestAuthorizer addTo(
      RouteTable routes,
      @Nullable Authenticator authenticator,
      Warehouses catalog,
      NativeObjects natives,
      Map<String, CredentialVendor> vendors) {

    RequestAuthorizer gate = new RequestAuthorizer(catalog, authenticator);
    new TokenRoute(authenticator).addTo(routes);
    new ConfigRoute(gate).addTo(routes);
    new NamespaceRoutes(natives).addTo(routes);
    new TableRoutes(natives, vendors).addTo(routes);
    ReadOnlyRoutes.addMissingTo(routes);
    return gate;
  }
}
