package io.deltaberg.http;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The routes and the authorizer of one version of the settings. A request keeps the routing that it
 * began with to its end, so it never sees parts of two versions.
 */
public final class Routing {
  private final RouteMatcher routes;
  private final RequestAuthorizer authorizer;
  private final AtomicInteger requests = new AtomicInteger();

  public Routing(RouteTable routes, RequestAuthorizer authorizer) {
    this.routes = new RouteMatcher(routes);
    this.authorizer = authorizer;
  }

  /** Whether no request uses it. Once it has been replaced, that is for good. */
  public boolean isIdle() {
    return requests.get() == 0;
  }

  RouteMatcher routes() {
    return routes;
  }

  RequestAuthorizer authorizer() {
    return authorizer;
  }

  void enter() {
    requests.incrementAndGet();
  }

  void leave() {
    requests.decrementAndGet();
  }
}
