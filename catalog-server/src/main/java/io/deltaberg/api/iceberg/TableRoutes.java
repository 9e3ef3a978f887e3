package io.deltaberg.api.iceberg;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.catalog.LoadedTable;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.RouteTable;
import io.deltaberg.readers.ReaderProfile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/** Reading one table. A name that no Delta table holds may be a native table's. */
final class TableRoutes {
  private final NativeObjects natives;
  private final Delegation delegation;
  private final ReaderHeaders readers = new ReaderHeaders();

  TableRoutes(NativeObjects natives, Map<String, CredentialVendor> vendors) {
    this.natives = natives;
    this.delegation = new Delegation(vendors);
  }

  void addTo(RouteTable routes) {
    routes.add(Endpoint.V1_LOAD_TABLE, Access.READ, this::load);
    routes.add(Endpoint.V1_TABLE_EXISTS, Access.READ, this::exists);
    routes.add(Endpoint.V1_TABLE_CREDENTIALS, Access.READ, this::credentials);
    routes.add(Endpoint.V1_REPORT_METRICS, Access.READ, this::discardReport);
  }

  private void load(Call call) throws IOException {
    SnapshotMode snapshots = snapshotMode(call.query("snapshots"));
    Warehouse warehouse = call.warehouse();
    TableIdentifier table = call.table();
    call.await(
        loadDelta(warehouse, table),
        delta -> {
          if (delta.isPresent()) {
            replyWithDelta(call, delta.get(), snapshots);
          } else {
            replyWithNative(call, loadNative(call, snapshots));
          }
        });
  }

  private static CompletableFuture<Optional<LoadedTable>> loadDelta(
      Warehouse warehouse, TableIdentifier table) {
    return warehouse
        .loadAsync(table)
        .thenApply(Optional::of)
        .exceptionallyCompose(
            error ->
                error.getCause() instanceof NoSuchTableException
                    ? CompletableFuture.completedFuture(Optional.empty())
                    : CompletableFuture.failedFuture(error));
  }

  private void replyWithDelta(Call call, LoadedTable loaded, SnapshotMode snapshots) {
    ReaderProfile reader = admit(call, loaded);
    Optional<Delegation.Vended> credential =
        Delegation.isRequested(call) ? delegation.forDelta(call, reader, loaded) : Optional.empty();
    auditLoad(call, "version " + loaded.publication().deltaVersion());
    TableReply.send(call, loaded.reply(reader, snapshots), credential.orElse(null));
  }

  /** Refuses a reader that would misread the table, before anything is vended to it. */
  private ReaderProfile admit(Call call, LoadedTable loaded) {
    return call.warehouse().admit(call.table(), loaded, readers.of(call));
  }

  private void replyWithNative(Call call, LoadTableResponse loaded) {
    LoadTableResponse.Builder reply =
        LoadTableResponse.builder()
            .withTableMetadata(loaded.tableMetadata())
            .addAllConfig(loaded.config());
    if (Delegation.isRequested(call)) {
      delegation
          .forNative(call, readers.of(call), loaded.tableMetadata().location())
          .ifPresent(
              vended -> {
                reply.addAllConfig(vended.config());
                vended.forLoad().forEach(each -> reply.addCredential(each.toIceberg()));
              });
    }
    auditLoad(call, null);
    call.json(reply.build());
  }

  /** A table exists for every reader, also for one that is refused it. */
  private void exists(Call call) {
    Warehouse warehouse = call.warehouse();
    TableIdentifier table = call.table();
    if (!warehouse.tableExists(table) && !natives.tableExists(warehouse, table)) {
      throw Caller.noSuchTable(table);
    }
    call.noContent();
  }

  /** Java clients report on every scan, so a report on a loaded table costs no storage call. */
  private void discardReport(Call call) {
    // The report is not kept, but one that is too large or cut short still gets its error.
    call.body();
    if (call.warehouse().cached(call.table()).isPresent()) {
      call.noContent();
    } else {
      exists(call);
    }
  }

  /**
   * Only for a table that loads. A stray log makes any folder look like a table, and a credential
   * for that folder would read every table inside it.
   */
  private void credentials(Call call) throws IOException {
    call.await(
        loadDelta(call.warehouse(), call.table()),
        delta -> {
          Optional<Delegation.Vended> credential =
              delta.isPresent()
                  ? delegation.forDelta(call, admit(call, delta.get()), delta.get())
                  : delegation.forNative(
                      call,
                      readers.of(call),
                      loadNative(call, SnapshotMode.REFS).tableMetadata().location());
          call.json(
              Map.of(
                  "storage-credentials",
                  credential.map(Delegation.Vended::forRenewal).orElse(List.of())));
        });
  }

  private LoadTableResponse loadNative(Call call, SnapshotMode snapshots) {
    return natives
        .loadTable(call.warehouse(), call.table(), snapshots)
        .orElseThrow(() -> Caller.noSuchTable(call.table()));
  }

  private static void auditLoad(Call call, @Nullable String detail) {
    if (call.caller().audited()) {
      call.caller().audit("load", Caller.securable(call.warehouse(), call.table()), detail);
    }
  }

  private static SnapshotMode snapshotMode(@Nullable String parameter) {
    if (parameter == null || parameter.equalsIgnoreCase("all")) {
      return SnapshotMode.ALL;
    }
    if (parameter.equalsIgnoreCase("refs")) {
      return SnapshotMode.REFS;
    }
    throw new BadRequestException("snapshots must be 'all' or 'refs'");
  }
}
