package io.deltaberg.api.iceberg;

import static io.deltaberg.api.iceberg.OverlayErrors.mapping;

import io.deltaberg.auth.Privilege;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.RouteTable;
import io.deltaberg.http.UrlNames;
import io.deltaberg.overlay.NativeNamespaces;
import io.deltaberg.overlay.NativeTables;
import io.deltaberg.overlay.Overlays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/**
 * Writing native namespaces and tables. Where a name comes in the body, the route asks only for a
 * visible target, and the handler asks for the write grant on that name.
 */
public final class OverlayRoutes {
  private final Overlays overlays;

  private OverlayRoutes(Overlays overlays) {
    this.overlays = overlays;
  }

  /** Adds the routes of the writable overlay, and returns what the read routes show of it. */
  public static NativeObjects addTo(RouteTable routes, Overlays overlays) {
    OverlayRoutes writes = new OverlayRoutes(overlays);
    routes.add(Endpoint.V1_CREATE_NAMESPACE, Access.SEE, mapping(writes::createNamespace));
    routes.add(Endpoint.V1_UPDATE_NAMESPACE, Access.WRITE, mapping(writes::updateNamespace));
    routes.add(Endpoint.V1_DELETE_NAMESPACE, Access.WRITE, mapping(writes::dropNamespace));
    routes.add(Endpoint.V1_CREATE_TABLE, Access.SEE, mapping(writes::create));
    routes.add(Endpoint.V1_REGISTER_TABLE, Access.SEE, mapping(writes::register));
    routes.add(Endpoint.V1_UPDATE_TABLE, Access.WRITE, mapping(writes::commit));
    routes.add(Endpoint.V1_COMMIT_TRANSACTION, Access.SEE, mapping(writes::commitAll));
    routes.add(Endpoint.V1_RENAME_TABLE, Access.SEE, mapping(writes::rename));
    routes.add(Endpoint.V1_DELETE_TABLE, Access.WRITE, mapping(writes::drop));
    new ViewRoutes(overlays).addTo(routes);
    return new OverlayObjects(overlays);
  }

  private void createNamespace(Call call) {
    CreateNamespaceRequest request = call.body(CreateNamespaceRequest.class);
    // Refuses a namespace that no path could name afterwards.
    Namespace namespace = UrlNames.namespace(UrlNames.decode(UrlNames.encode(request.namespace())));
    call.caller().require(Privilege.WRITE, Caller.securable(call.warehouse(), namespace));
    call.json(namespaces(call).create(request));
    audit(call, "create namespace", TableIdentifier.of(namespace.levels()));
  }

  private void updateNamespace(Call call) {
    UpdateNamespacePropertiesRequest request = call.body(UpdateNamespacePropertiesRequest.class);
    call.json(namespaces(call).update(call.namespace(), request));
    audit(call, "update namespace", TableIdentifier.of(call.namespace().levels()));
  }

  private void dropNamespace(Call call) {
    namespaces(call).drop(call.namespace());
    audit(call, "drop namespace", TableIdentifier.of(call.namespace().levels()));
    call.noContent();
  }

  private void create(Call call) {
    CreateTableRequest request = call.body(CreateTableRequest.class);
    TableIdentifier name = requireNew(call, TableIdentifier.of(call.namespace(), request.name()));
    call.json(tables(call).create(call.namespace(), request));
    audit(call, request.stageCreate() ? "stage table" : "create table", name);
  }

  private void register(Call call) {
    RegisterTableRequest request = call.body(RegisterTableRequest.class);
    TableIdentifier name = requireNew(call, TableIdentifier.of(call.namespace(), request.name()));
    call.json(tables(call).register(call.namespace(), request, mayWrite(call)));
    audit(call, "register table", name);
  }

  private void commit(Call call) {
    refuseDelta(call, call.table());
    call.json(tables(call).commit(call.table(), call.body(UpdateTableRequest.class)));
    audit(call, "update table", call.table());
  }

  private void commitAll(Call call) {
    List<UpdateTableRequest> changes = call.body(CommitTransactionRequest.class).tableChanges();
    for (UpdateTableRequest change : changes) {
      call.caller().requireOnTable(Privilege.WRITE, call.warehouse(), change.identifier());
      refuseDelta(call, change.identifier());
    }
    tables(call).commitAll(changes);
    changes.forEach(change -> audit(call, "update table", change.identifier()));
    call.noContent();
  }

  private void rename(Call call) {
    RenameTableRequest request = call.body(RenameTableRequest.class);
    call.caller().requireOnTable(Privilege.WRITE, call.warehouse(), request.source());
    requireNew(call, request.destination());
    // A native table that a newer Delta table hides gets out from behind it this way.
    if (!tables(call).exists(request.source())) {
      refuseDelta(call, request.source());
    }
    tables(call).rename(request.source(), request.destination());
    audit(call, "rename table to " + request.destination(), request.source());
    call.noContent();
  }

  private void drop(Call call) {
    refuseDelta(call, call.table());
    String purge = call.query("purgeRequested");
    if (purge == null || purge.equalsIgnoreCase("false")) {
      tables(call).drop(call.table());
      audit(call, "drop table", call.table());
    } else if (purge.equalsIgnoreCase("true")) {
      tables(call).purge(call.table());
      audit(call, "purge table", call.table());
    } else {
      throw new BadRequestException("purgeRequested must be true or false");
    }
    call.noContent();
  }

  private static void refuseDelta(Call call, TableIdentifier table) {
    if (call.warehouse().tableExists(table)) {
      throw call.caller()
          .denied(
              Caller.securable(call.warehouse(), table),
              "read-only",
              new ForbiddenException(
                  "Table %s is read-only here: it is Delta's, and only a Delta writer may change it",
                  table));
    }
  }

  /** Checks the grant for a name that the caller wants to give to a table or view. */
  static TableIdentifier requireNew(Call call, TableIdentifier name) {
    call.caller().require(Privilege.WRITE, Caller.securable(call.warehouse(), name));
    return name;
  }

  static Predicate<TableIdentifier> mayWrite(Call call) {
    return name -> call.caller().may(Privilege.WRITE, call.warehouse(), name);
  }

  static void audit(Call call, String operation, TableIdentifier name) {
    call.caller().audit("change", Caller.securable(call.warehouse(), name), operation);
  }

  private NativeNamespaces namespaces(Call call) {
    return overlays.of(call.warehouse().name()).namespaces();
  }

  private NativeTables tables(Call call) {
    return overlays.of(call.warehouse().name()).tables();
  }
}
