package io.deltaberg.http;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a request's route. Paths are split while still encoded, as a name may hold a slash. */
final class RouteMatcher {
  /** A route, and the values of its path's parameters as they were sent. */
  record Match(Route route, Map<String, String> parameters) {}

  private record Template(String method, String[] segments, Route route) {
    boolean fits(String[] path) {
      if (path.length != segments.length) {
        return false;
      }
      for (int i = 0; i < path.length; i++) {
        if (!segments[i].startsWith("{") && !segments[i].equals(path[i])) {
          return false;
        }
      }
      return true;
    }

    Match bind(String[] path) {
      Map<String, String> parameters = new HashMap<>();
      for (int i = 0; i < path.length; i++) {
        if (segments[i].startsWith("{")) {
          parameters.put(segments[i].substring(1, segments[i].length() - 1), path[i]);
        }
      }
      return new Match(route, parameters);
    }
  }

  private final List<Template> templates = new ArrayList<>();

  RouteMatcher(RouteTable routes) {
    // The first match wins, and /v1/namespaces/namespaces is a namespace, not a prefix.
    routes.all().stream()
        .filter(Route::isIcebergEndpoint)
        .forEach(route -> add(routes, route, route.path().replace(Route.PREFIX, "")));
    routes.all().forEach(route -> add(routes, route, route.path()));
  }

  private void add(RouteTable routes, Route route, String path) {
    templates.add(new Template(route.method(), path.split("/"), route));
    if (route.method().equals("GET") && !routes.has("HEAD", route.path())) {
      templates.add(new Template("HEAD", path.split("/"), route));
    }
  }

  @Nullable Match find(String method, String path) {
    String[] segments = path.split("/");
    for (Template template : templates) {
      if (template.method().equals(method) && template.fits(segments)) {
        return template.bind(segments);
      }
    }
    return null;
  }

  /** The value of an {@code Allow} header, which is empty if no route has the path. */
  String methodsOf(String path) {
    String[] segments = path.split("/");
    return templates.stream()
        .filter(template -> template.fits(segments))
        .map(Template::method)
        .distinct()
        .collect(joining(", "));
  }
}
