package io.deltaberg.api.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.HttpException;
import io.deltaberg.http.RouteTable;
import io.deltaberg.refresh.EventRefresh;
import io.deltaberg.refresh.Refresher;
import io.deltaberg.refresh.StorageEvents;
import java.util.List;
import java.util.Map;

/**
 * The webhook for storage events. It takes a secret of its own in place of a token, so that what
 * the store is given to keep can read no table. The secret also picks the warehouses.
 */
public final class EventRoutes {
  private static final String PATH = "/events";

  private EventRoutes() {}

  public static void addTo(RouteTable routes, List<Refresher> refreshers) {
    routes
        .add(
            "POST",
            PATH,
            Access.PUBLIC,
            call -> {
              List<EventRefresh> warehouses = authenticate(call, refreshers);
              call.awaitBody(read -> receive(read, warehouses));
            })
        .add(
            "OPTIONS",
            PATH,
            Access.PUBLIC,
            call -> {
              authenticate(call, refreshers);
              allowDelivery(call);
            });
  }

  /** MinIO sends a header. Event Grid documents a secret in the query, handshake included. */
  private static List<EventRefresh> authenticate(Call call, List<Refresher> refreshers) {
    String header = requireNonNullElse(call.header("Authorization"), "");
    String secret =
        requireNonNullElse(call.query("secret"), header.replaceFirst("(?i)^Bearer +", ""));
    List<EventRefresh> warehouses =
        refreshers.stream().flatMap(each -> each.trusting(secret).stream()).toList();
    if (warehouses.isEmpty()) {
      call.caller().audit("deny", PATH, "not one of webhook-secrets");
      throw new HttpException(
          401, "This needs one of a warehouse's webhook-secrets, as a bearer token or ?secret=");
    }
    return warehouses;
  }

  /** Answers before the work is done, because senders time out and then send again. */
  private static void receive(Call call, List<EventRefresh> warehouses) {
    StorageEvents events;
    try {
      events = StorageEvents.parse(new String(call.body(), UTF_8));
    } catch (IllegalArgumentException e) {
      warehouses.forEach(EventRefresh::countInvalid);
      throw new HttpException(400, String.valueOf(e.getMessage()));
    }
    warehouses.forEach(warehouse -> warehouse.accept(events));
    events
        .validationCode()
        .ifPresentOrElse(code -> call.json(Map.of("validationResponse", code)), call::noContent);
  }

  /** The handshake of CloudEvents webhooks, which Event Grid uses with that schema. */
  private static void allowDelivery(Call call) {
    call.replyHeader(
            "WebHook-Allowed-Origin",
            requireNonNullElse(call.header("WebHook-Request-Origin"), "*"))
        .replyHeader("WebHook-Allowed-Rate", "*")
        .replyHeader("Allow", "POST, OPTIONS");
  }
}
