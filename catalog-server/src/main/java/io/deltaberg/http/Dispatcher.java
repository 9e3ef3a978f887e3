package io.deltaberg.http;

import io.deltaberg.storage.StorageException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Binds routes to Javalin, with what every request gets: an id, the gate, errors and a timer. */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final String REQUEST_ID_HEADER = "X-Request-Id";
  private static final String REQUEST_ID_KEY = "requestId";
  private static final Pattern REQUEST_ID = Pattern.compile("[\\w.:=-]{1,128}");

  private record Outcome(String method, String path, int status) {}

  private final RequestAuthorizer gate;
  private final Executor requestThreads;
  private final MeterRegistry meters;
  private final Map<Outcome, Timer> timers = new ConcurrentHashMap<>();

  Dispatcher(RequestAuthorizer gate, Executor requestThreads, MeterRegistry meters) {
    this.gate = gate;
    this.requestThreads = requestThreads;
    this.meters = meters;
  }

  void bind(RouteTable routes, RoutesConfig javalin) {
    // The first match wins, and /v1/namespaces/namespaces is a namespace, not a prefix.
    for (Route route : routes.all()) {
      if (route.isIcebergEndpoint()) {
        bind(routes, route, route.path().replace(Route.PREFIX, ""), javalin);
      }
    }
    routes.all().forEach(route -> bind(routes, route, route.path(), javalin));
    javalin.exception(HttpResponseException.class, Dispatcher::unrouted);
  }

  private void bind(RouteTable routes, Route route, String path, RoutesConfig javalin) {
    String[] template = path.split("/");
    io.javalin.http.Handler handler = http -> new Exchange(route, http).start(template);
    javalin.addHttpHandler(HandlerType.findOrCreate(route.method()), path, handler);
    // Left to itself, Javalin answers 200 to a HEAD of any GET route, with no look at the caller.
    if (route.method().equals("GET") && !routes.has("HEAD", route.path())) {
      javalin.addHttpHandler(HandlerType.HEAD, path, handler);
    }
  }

  private static void unrouted(HttpResponseException error, Context http) {
    error.getDetails().values().stream()
        .findFirst()
        .ifPresent(allow -> http.header("Allow", allow));
    String request = http.req().getMethod() + " " + http.path();
    send(http, ErrorReply.of(error.getStatus(), "This server has no route for " + request));
  }

  private static void send(Context http, ErrorReply failure) {
    if (!http.res().isCommitted()) {
      failure.headers().forEach(http::header);
      http.status(failure.status()).contentType(Json.MEDIA_TYPE).result(failure.body());
    }
  }

  @FunctionalInterface
  private interface Step {
    /** Returns whether the reply is complete. */
    boolean run() throws IOException;
  }

  /** One request, on whichever threads it runs. */
  private final class Exchange {
    private final long startNanos = System.nanoTime();
    private final Route route;
    private final Context http;
    private final String id;

    Exchange(Route route, Context http) {
      this.route = route;
      this.http = http;
      String given = http.req().getHeader(REQUEST_ID_HEADER);
      this.id =
          given != null && REQUEST_ID.matcher(given).matches()
              ? given
              : HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    void start(String[] template) {
      http.header(REQUEST_ID_HEADER, id);
      run(
          () -> {
            Call call = gate.admit(route, http, parameters(template), id);
            route.handler().handle(call);
            Call.Pending pending = call.pending();
            if (pending != null) {
              http.future(() -> resume(call, pending));
            }
            return pending == null;
          });
    }

    /** Resumes on a request thread, so that a slow reader holds up no translation thread. */
    private CompletableFuture<?> resume(Call call, Call.Pending pending) {
      Step rest =
          () -> {
            pending.rest().handle(call);
            return true;
          };
      return pending
          .awaited()
          .handle((value, error) -> rest)
          .thenAcceptAsync(this::run, requestThreads);
    }

    private void run(Step step) {
      MDC.put(REQUEST_ID_KEY, id);
      try {
        if (step.run()) {
          finish();
        }
      } catch (IOException | RuntimeException | VirtualMachineError e) {
        fail(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
        finish();
      } finally {
        MDC.remove(REQUEST_ID_KEY);
      }
    }

    private void fail(Throwable error) {
      if (error instanceof IOException && http.res().isCommitted()) {
        LOG.debug("The client left during {}", route, error);
        return;
      }
      ErrorReply failure = ErrorReply.of(error).orElse(null);
      if (failure == null) {
        LOG.error("Request {} failed: {}", id, route, error);
        failure = ErrorReply.of(500, "An internal error. The server's log has it as request " + id);
      } else if (failure.status() >= 500) {
        LOG.warn("{} answered {}: {}", route, failure.status(), failure.message());
        // A store's message names a file. Unless the route is about one table, which the caller
        // may read, that can be a file of a hidden table.
        if (error instanceof StorageException
            && gate.hasGrants()
            && !route.path().contains("{table}")) {
          failure =
              ErrorReply.of(503, "The store failed. The server's log has it as request " + id);
        }
      }
      LOG.debug("{} answered {}", route, failure.status(), error);
      send(http, failure);
    }

    private void finish() {
      timers
          .computeIfAbsent(
              new Outcome(route.method(), route.path(), http.statusCode()),
              outcome ->
                  Timer.builder("deltaberg.http.requests")
                      .description("Requests answered, by route and status")
                      .tag("method", outcome.method())
                      .tag("route", outcome.path())
                      .tag("status", Integer.toString(outcome.status()))
                      .register(meters))
          .record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
    }

    /** Still encoded: Javalin's own decoding keeps a + that older Java clients send for a space. */
    private Map<String, String> parameters(String[] template) {
      String[] segments = http.path().split("/");
      Map<String, String> parameters = new HashMap<>();
      for (int i = 0; i < template.length; i++) {
        if (template[i].startsWith("{")) {
          parameters.put(template[i].substring(1, template[i].length() - 1), segments[i]);
        }
      }
      return parameters;
    }
  }
}
