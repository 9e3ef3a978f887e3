package io.deltaberg.api.iceberg;

import com.google.common.collect.Lists;
import io.deltaberg.api.iceberg.Pager.Page;
import io.deltaberg.auth.Privilege;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.RouteTable;
import io.deltaberg.http.UrlNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.ListTablesResponse;

/**
 * Namespaces and what they hold, Delta and native together, as far as the caller may see. Iceberg's
 * builders get mutable copies, because they search for null, and immutable collections throw at
 * that.
 */
final class NamespaceRoutes {
  private final NativeObjects natives;
  private final Pager<Namespace> namespaces = new Pager<>(child -> child.level(child.length() - 1));
  private final Pager<TableIdentifier> tables = new Pager<>(TableIdentifier::name);
  private final Pager<TableIdentifier> views = new Pager<>(TableIdentifier::name);

  NamespaceRoutes(NativeObjects natives) {
    this.natives = natives;
  }

  void addTo(RouteTable routes) {
    routes.add(Endpoint.V1_LIST_NAMESPACES, Access.SEE, this::listNamespaces);
    routes.add(Endpoint.V1_LOAD_NAMESPACE, Access.SEE, this::load);
    routes.add(Endpoint.V1_NAMESPACE_EXISTS, Access.SEE, this::exists);
    routes.add(Endpoint.V1_LIST_TABLES, Access.SEE, this::listTables);
    routes.add(Endpoint.V1_LIST_VIEWS, Access.SEE, this::listViews);
  }

  private void listNamespaces(Call call) {
    String named = call.query("parent");
    Namespace parent =
        named == null || named.isEmpty() ? Namespace.empty() : UrlNames.namespace(named);
    Page<Namespace> page;
    try {
      page = children(call, parent);
    } catch (NoSuchNamespaceException missing) {
      Warehouse warehouse = call.warehouse();
      page =
          children(
              call,
              warehouse
                  .directory()
                  .listedSpelling(parent)
                  .filter(
                      listed ->
                          call.caller().sees(warehouse, listed)
                              && warehouse.namespaceExists(listed))
                  .orElseThrow(() -> missing));
    }
    call.json(
        ListNamespacesResponse.builder()
            .addAll(new ArrayList<>(page.items()))
            .nextPageToken(page.nextToken())
            .build());
  }

  private Page<Namespace> children(Call call, Namespace parent) {
    Warehouse warehouse = call.warehouse();
    call.caller().requireVisible(warehouse, parent);
    return namespaces.page(
        request(call, parent),
        () ->
            Stream.concat(
                ofDelta(warehouse, parent, warehouse::listNamespaces).stream(),
                natives.listNamespaces(warehouse, parent).stream()),
        child -> call.caller().sees(warehouse, child));
  }

  private void load(Call call) {
    Namespace namespace = call.namespace();
    Map<String, String> properties = new LinkedHashMap<>(properties(call.warehouse(), namespace));
    call.warehouse()
        .directory()
        .comment(namespace)
        .ifPresent(comment -> properties.putIfAbsent("comment", comment));
    // A grant on one table shows that its namespace exists, and no more.
    boolean readable =
        call.principal().may(Privilege.READ, Caller.securable(call.warehouse(), namespace));
    call.json(
        GetNamespaceResponse.builder()
            .withNamespace(call.askedNamespace())
            .setProperties(new LinkedHashMap<>(readable ? properties : Map.of()))
            .build());
  }

  private void exists(Call call) {
    properties(call.warehouse(), call.namespace());
    call.noContent();
  }

  private void listTables(Call call) {
    Warehouse warehouse = call.warehouse();
    Namespace namespace = call.namespace();
    replyWith(
        call,
        tables,
        () ->
            Stream.concat(
                ofDelta(warehouse, namespace, warehouse::listTables).stream(),
                natives.listTables(warehouse, namespace).stream()));
  }

  private void listViews(Call call) {
    properties(call.warehouse(), call.namespace());
    replyWith(call, views, () -> natives.listViews(call.warehouse(), call.namespace()).stream());
  }

  /** Throws if the namespace does not exist. */
  private Map<String, String> properties(Warehouse warehouse, Namespace namespace) {
    return natives
        .namespaceProperties(warehouse, namespace)
        .orElseGet(
            () -> {
              if (!warehouse.namespaceExists(namespace)) {
                throw Caller.noSuchNamespace(namespace);
              }
              return Map.of();
            });
  }

  /** The Delta part of a listing, which is empty if the namespace is only a native one. */
  private <T> List<T> ofDelta(
      Warehouse warehouse, Namespace namespace, Function<Namespace, List<T>> listing) {
    try {
      return listing.apply(namespace);
    } catch (NoSuchNamespaceException e) {
      if (natives.namespaceProperties(warehouse, namespace).isEmpty()) {
        throw e;
      }
      return List.of();
    }
  }

  private static void replyWith(
      Call call, Pager<TableIdentifier> pager, Supplier<Stream<TableIdentifier>> names) {
    Warehouse warehouse = call.warehouse();
    Namespace asked = call.askedNamespace();
    Page<TableIdentifier> page =
        pager.page(
            request(call, call.namespace()),
            names,
            name -> call.caller().may(Privilege.READ, warehouse, name));
    call.json(
        ListTablesResponse.builder()
            .addAll(
                new ArrayList<>(
                    Lists.transform(page.items(), name -> TableIdentifier.of(asked, name.name()))))
            .nextPageToken(page.nextToken())
            .build());
  }

  private static Pager.Request request(Call call, Namespace namespace) {
    return new Pager.Request(
        List.of(call.warehouse(), namespace), call.query("pageToken"), call.query("pageSize"));
  }
}
