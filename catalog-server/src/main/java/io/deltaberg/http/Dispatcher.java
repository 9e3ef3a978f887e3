package io.deltaberg.http;

import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Futures;
import io.deltaberg.storage.StorageException;
import io.deltaberg.table.TableRefusedException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Takes a request through its steps: find the route, authorize, read the body, wait for room in the
 * warehouse, run the handler, and write the reply. No thread waits for a client or for room.
 */
final class Dispatcher extends Handler.Abstract {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final String REQUEST_ID_HEADER = "X-Request-Id";
  private static final String REQUEST_ID_KEY = "requestId";
  private static final Pattern REQUEST_ID = Pattern.compile("[\\w.:=-]{1,128}");

  private record Outcome(String method, String path, int status) {}

  private volatile Routing routing;
  private final ServerCapacity capacity;
  private final MeterRegistry meters;
  private final BodyReader bodies;
  private final ReplyWriter replies;
  private final Map<String, RequestQueue> queues = new ConcurrentHashMap<>();
  private final Map<Outcome, Timer> timers = new ConcurrentHashMap<>();

  Dispatcher(Routing routing, ServerCapacity capacity, MeterRegistry meters) {
    this.routing = routing;
    this.capacity = capacity;
    this.meters = meters;
    this.bodies = new BodyReader(capacity, meters);
    this.replies = new ReplyWriter(capacity, meters);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    Routing entered = enter();
    Request.addCompletionListener(request, failure -> entered.leave());
    RouteMatcher routes = entered.routes();
    String path = request.getHttpURI().getPath();
    RouteMatcher.Match match = routes.find(request.getMethod(), path);
    if (match != null) {
      new Exchange(match.route(), entered.authorizer(), request, response, callback)
          .start(match.parameters());
      return true;
    }
    String allowed = routes.methodsOf(path);
    if (!allowed.isEmpty()) {
      response.getHeaders().put("Allow", allowed);
    }
    String message = "This server has no route for " + request.getMethod() + " " + path;
    ErrorReply.of(allowed.isEmpty() ? 404 : 405, message).send(response, callback);
    return true;
  }

  /** Requests that arrive from now on get this routing. */
  void use(Routing next) {
    routing = next;
  }

  void forget(String warehouse) {
    queues.remove(warehouse);
  }

  /** It looks again after counting itself, or a routing could be replaced and closed in between. */
  private Routing enter() {
    while (true) {
      Routing current = routing;
      current.enter();
      if (current.equals(routing)) {
        return current;
      }
      current.leave();
    }
  }

  private RequestQueue queueOf(Warehouse warehouse) {
    return queues.computeIfAbsent(
        warehouse.name(),
        name ->
            new RequestQueue(
                name, capacity, getServer().getThreadPool(), getServer().getScheduler(), meters));
  }

  private static void handleAuditingRefusals(Call call, Route.Handler handler) throws IOException {
    try {
      handler.handle(call);
    } catch (RuntimeException e) {
      if (Futures.cause(e) instanceof TableRefusedException refusal
          && call.hasPathParameter("table")) {
        call.caller()
            .audit("refuse", Caller.securable(call.warehouse(), call.table()), refusal.reason());
      }
      throw e;
    }
  }

  @FunctionalInterface
  private interface Step {
    void run() throws IOException;
  }

  /** One request. It may move between threads, but runs on one at a time. */
  private final class Exchange {
    private final long startNanos = System.nanoTime();
    private final Route route;
    private final RequestAuthorizer authorizer;
    private final Request request;
    private final Response response;
    private final Callback callback;
    private final String id;
    private @Nullable RequestQueue queue;

    Exchange(
        Route route,
        RequestAuthorizer authorizer,
        Request request,
        Response response,
        Callback callback) {
      this.authorizer = authorizer;
      this.route = route;
      this.request = request;
      this.response = response;
      this.callback = callback;
      String given = request.getHeaders().get(REQUEST_ID_HEADER);
      this.id =
          given != null && REQUEST_ID.matcher(given).matches()
              ? given
              : HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    void start(Map<String, String> parameters) {
      response.getHeaders().put(REQUEST_ID_HEADER, id);
      // A client is not idle while it waits for us. Its reads and writes still time out.
      request.addIdleTimeoutListener(timeout -> false);
      guarded(
          () -> {
            Caller caller = authorizer.identify(route, request, id);
            Call call = new Call(response, parameters, caller, authorizer, bodies);
            if (SecondSpellings.isOnlyChance(route, call)) {
              call.respell();
            }
            RequestAuthorizer.authorize(route, call);
            queue = route.access().hasTarget() ? queueOf(call.warehouse()) : null;
            if (route.method().equals("POST") && route.access() != Access.PUBLIC) {
              call.awaitBody(route.handler());
              proceed(call);
            } else {
              run(call, route.handler());
            }
          });
    }

    private void run(Call call, Route.Handler handler) {
      Step step =
          () -> {
            handle(call, handler);
            proceed(call);
          };
      if (queue == null) {
        guarded(step);
      } else {
        queue.submit(() -> guarded(step), this::fail);
      }
    }

    private void handle(Call call, Route.Handler handler) throws IOException {
      try {
        handleAuditingRefusals(call, handler);
      } catch (RuntimeException e) {
        if (!SecondSpellings.isMissing(Futures.cause(e))) {
          throw e;
        }
        if (!SecondSpellings.isWorthTrying(route, call)) {
          throw call.isRespelled() ? SecondSpellings.missing(call) : e;
        }
        call.respell();
        RequestAuthorizer.authorize(route, call);
        handle(call, route.handler());
      }
    }

    /** Sends the reply, unless the handler has left a part of its work for later. */
    @SuppressWarnings("FutureReturnValueIgnored") // The rest of the handler meets any failure.
    private void proceed(Call call) {
      Call.Pending pending = call.takePending();
      if (pending == null) {
        Callback whenWritten = replies.reserve(request, call.replyBody(), callback);
        record(response.getStatus() == 0 ? 200 : response.getStatus());
        ReplyWriter.write(response, call.replyBody(), whenWritten);
      } else {
        // On a request thread, so that the rest holds up no translation.
        pending
            .awaited()
            .whenCompleteAsync(
                (value, error) -> run(call, pending.rest()), getServer().getThreadPool());
      }
    }

    private void guarded(Step step) {
      MDC.put(REQUEST_ID_KEY, id);
      try {
        step.run();
      } catch (IOException | RuntimeException | Error e) {
        fail(Futures.cause(e));
      } finally {
        MDC.remove(REQUEST_ID_KEY);
      }
    }

    private void fail(Throwable error) {
      ErrorReply failure = ErrorReply.of(error).orElse(null);
      if (failure == null) {
        LOG.error("Request {} failed: {}", id, route, error);
        failure = ErrorReply.of(500, "An internal error. The server's log has it as request " + id);
      } else if (failure.status() >= 500 && !(error instanceof HttpException)) {
        // Requests that are turned away for lack of room come in floods, so meters count those.
        LOG.warn("{} answered {}: {}", route, failure.status(), failure.message());
        // A store's message names a file. Unless the route is about one table, which the caller
        // may read, that can be a file of a hidden table.
        if (error instanceof StorageException
            && authorizer.hasGrants()
            && !route.path().contains("{table}")) {
          failure =
              ErrorReply.of(503, "The store failed. The server's log has it as request " + id);
        }
      }
      LOG.debug("{} answered {}", route, failure.status(), error);
      record(failure.status());
      failure.send(response, callback);
    }

    private void record(int status) {
      timers
          .computeIfAbsent(
              new Outcome(route.method(), route.path(), status),
              outcome ->
                  Timer.builder("deltaberg.http.requests")
                      .description("Requests answered, by route and status")
                      .tag("method", outcome.method())
                      .tag("route", outcome.path())
                      .tag("status", Integer.toString(outcome.status()))
                      .register(meters))
          .record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
    }
  }
}
