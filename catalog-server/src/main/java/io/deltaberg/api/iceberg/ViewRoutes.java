package io.deltaberg.api.iceberg;

import static io.deltaberg.api.iceberg.OverlayErrors.mapping;
import static io.deltaberg.api.iceberg.OverlayRoutes.audit;
import static io.deltaberg.api.iceberg.OverlayRoutes.mayWrite;
import static io.deltaberg.api.iceberg.OverlayRoutes.requireNew;

import io.deltaberg.auth.Privilege;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.RouteTable;
import io.deltaberg.overlay.NativeViews;
import io.deltaberg.overlay.Overlays;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Reading and writing one view of the writable overlay. */
final class ViewRoutes {
  private final Overlays overlays;

  ViewRoutes(Overlays overlays) {
    this.overlays = overlays;
  }

  void addTo(RouteTable routes) {
    routes.add(Endpoint.V1_LOAD_VIEW, Access.READ, mapping(this::load));
    routes.add(Endpoint.V1_VIEW_EXISTS, Access.READ, mapping(this::exists));
    routes.add(Endpoint.V1_CREATE_VIEW, Access.SEE, mapping(this::create));
    routes.add(Endpoint.V1_REGISTER_VIEW, Access.SEE, mapping(this::register));
    routes.add(Endpoint.V1_UPDATE_VIEW, Access.WRITE, mapping(this::commit));
    routes.add(Endpoint.V1_RENAME_VIEW, Access.SEE, mapping(this::rename));
    routes.add(Endpoint.V1_DELETE_VIEW, Access.WRITE, mapping(this::drop));
  }

  private void load(Call call) {
    call.json(views(call).load(call.table()));
    call.caller().audit("load", Caller.securable(call.warehouse(), call.table()), "view");
  }

  private void exists(Call call) {
    if (!views(call).exists(call.table())) {
      throw Caller.noSuchView(call.table());
    }
    call.noContent();
  }

  private void create(Call call) {
    CreateViewRequest request = call.body(CreateViewRequest.class);
    TableIdentifier name = requireNew(call, TableIdentifier.of(call.namespace(), request.name()));
    call.json(views(call).create(call.namespace(), request));
    audit(call, "create view", name);
  }

  private void register(Call call) {
    RegisterViewRequest request = call.body(RegisterViewRequest.class);
    TableIdentifier name = requireNew(call, TableIdentifier.of(call.namespace(), request.name()));
    call.json(views(call).register(call.namespace(), request, mayWrite(call)));
    audit(call, "register view", name);
  }

  private void commit(Call call) {
    call.json(views(call).commit(call.table(), call.body(UpdateTableRequest.class)));
    audit(call, "update view", call.table());
  }

  private void rename(Call call) {
    RenameTableRequest request = call.body(RenameTableRequest.class);
    call.caller().requireOnView(Privilege.WRITE, call.warehouse(), request.source());
    views(call).rename(request.source(), requireNew(call, request.destination()));
    audit(call, "rename view to " + request.destination(), request.source());
    call.noContent();
  }

  private void drop(Call call) {
    views(call).drop(call.table());
    audit(call, "drop view", call.table());
    call.noContent();
  }

  private NativeViews views(Call call) {
    return overlays.of(call.warehouse().name()).views();
  }
}
