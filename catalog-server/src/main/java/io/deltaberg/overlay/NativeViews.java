package io.deltaberg.overlay;

import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.ImmutableCreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.LoadViewResponse;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;

/** The overlay's views. A view is SQL text, which each engine runs under its own grants. */
public final class NativeViews {
  private final Overlay overlay;

  NativeViews(Overlay overlay) {
    this.overlay = overlay;
  }

  public boolean exists(TableIdentifier name) {
    return overlay.read(session -> session.viewExists(name));
  }

  /** The views in a namespace; none if the overlay does not know it. */
  public List<TableIdentifier> list(Namespace namespace) {
    return overlay.read(
        session -> session.isNative(namespace) ? session.listViews(namespace) : List.of());
  }

  public LoadViewResponse load(TableIdentifier name) {
    return overlay.read(
        session -> {
          session.openView(name);
          return CatalogHandlers.loadView(session, name);
        });
  }

  public LoadViewResponse create(Namespace namespace, CreateViewRequest request) {
    TableIdentifier name = TableIdentifier.of(namespace, request.name());
    return overlay.write(
        session -> {
          session.checkFreeForView(name);
          String folder = session.placement().choose(name, request.location());
          StoredMetadata.checkProperties(folder, request.properties());
          session.occupy(folder, name);
          CreateViewRequest placed =
              ImmutableCreateViewRequest.copyOf(request).withLocation(folder);
          return Updates.apply(() -> CatalogHandlers.createView(session, namespace, placed));
        });
  }

  /** As {@link NativeTables#register}, for a view. */
  public LoadViewResponse register(
      Namespace namespace, RegisterViewRequest request, Predicate<TableIdentifier> mayWrite) {
    TableIdentifier name = TableIdentifier.of(namespace, request.name());
    return overlay.write(
        session -> {
          session.checkFreeForView(name);
          String file = session.placement().registrable(request.metadataLocation(), mayWrite);
          session.io().confineTo(List.of(file));
          ViewMetadata metadata = session.parse(file, ViewMetadataParser::read);
          String folder = session.placement().adopt(file, metadata.location(), mayWrite);
          StoredMetadata.checkProperties(folder, metadata.properties());
          session.occupy(folder, name);
          return CatalogHandlers.registerView(session, namespace, request);
        });
  }

  public LoadViewResponse commit(TableIdentifier name, UpdateTableRequest request) {
    return overlay.write(
        session -> {
          session.openView(name);
          String current = session.folderOf(name);
          String folder =
              Updates.location(request).flatMap(session.placement()::vacant).orElse(current);
          session.claims().drop(name);
          session.occupy(folder, name);
          session.io().confineTo(List.of(current, folder));
          LoadViewResponse response =
              Updates.apply(
                  () -> CatalogHandlers.updateView(session, name, Updates.at(folder, request)));
          StoredMetadata.checkProperties(folder, response.metadata().properties());
          return response;
        });
  }

  public void rename(TableIdentifier from, TableIdentifier to) {
    overlay.change(
        session -> {
          session.checkUsable(to);
          if (!session.viewExists(from)) {
            throw TransactionalJdbcCatalog.noView(from);
          }
          session.renameView(from, to);
          session.claims().rename(from, to);
        });
  }

  public void drop(TableIdentifier name) {
    overlay.change(
        session -> {
          try {
            session.openView(name);
          } catch (IllegalArgumentException | NotFoundException damaged) {
            // With no file in reach, Iceberg drops the name alone.
            session.io().confineTo(List.of());
          }
          CatalogHandlers.dropView(session, name);
          session.claims().drop(name);
        });
  }
}
