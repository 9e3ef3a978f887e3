package io.deltaberg.overlay;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.responses.CreateNamespaceResponse;
import org.apache.iceberg.rest.responses.UpdateNamespacePropertiesResponse;
import org.jspecify.annotations.Nullable;

/** The overlay's namespaces. A folder of the lake is one too, once the overlay uses it. */
public final class NativeNamespaces {
  // The widths of JdbcCatalog's columns, which SQLite would not enforce.
  private static final int MAX_KEY = 255;
  private static final int MAX_VALUE = 1000;
  private static final int MAX_PROPERTIES = 200;

  private final Overlay overlay;

  NativeNamespaces(Overlay overlay) {
    this.overlay = overlay;
  }

  /** The children of a namespace; none if the overlay does not know it. */
  public List<Namespace> list(Namespace parent) {
    return overlay.read(
        session ->
            parent.isEmpty() || session.isNative(parent)
                ? session.listNamespaces(parent)
                : List.of());
  }

  /** The properties of a namespace, if the overlay knows it. */
  public Optional<Map<String, String>> properties(Namespace namespace) {
    return overlay.read(
        session ->
            session.isNative(namespace)
                ? Optional.of(session.loadNamespaceMetadata(namespace))
                : Optional.empty());
  }

  public CreateNamespaceResponse create(CreateNamespaceRequest request) {
    Namespace namespace = request.namespace();
    check(namespace, request.properties());
    return overlay.write(
        session -> {
          for (int depth = 2; depth <= namespace.length(); depth++) {
            session.checkNotDelta(TableIdentifier.of(Arrays.copyOf(namespace.levels(), depth)));
          }
          return CatalogHandlers.createNamespace(session, request);
        });
  }

  public UpdateNamespacePropertiesResponse update(
      Namespace namespace, UpdateNamespacePropertiesRequest request) {
    check(namespace, request.updates());
    request.removals().forEach(key -> checkProperty(key, ""));
    if (request.removals().size() > MAX_PROPERTIES) {
      throw tooMany();
    }
    return overlay.write(
        session -> CatalogHandlers.updateNamespaceProperties(session, namespace, request));
  }

  public void drop(Namespace namespace) {
    if (overlay.delta().namespaces().test(namespace)) {
      throw new NamespaceNotEmptyException(
          "Namespace %s is not empty. It is a folder of the Delta lake", namespace);
    }
    if (!JdbcNames.fits(namespace)) {
      throw new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
    }
    overlay.change(session -> CatalogHandlers.dropNamespace(session, namespace));
  }

  private static void check(Namespace namespace, Map<String, String> properties) {
    if (!JdbcNames.fits(namespace)) {
      throw JdbcNames.unfit(namespace);
    }
    if (properties.size() > MAX_PROPERTIES) {
      throw tooMany();
    }
    properties.forEach(NativeNamespaces::checkProperty);
  }

  private static void checkProperty(@Nullable String key, @Nullable String value) {
    if (key == null || value == null) {
      throw new IllegalArgumentException("A namespace property cannot be null");
    }
    // JdbcCatalog records an empty namespace as this property.
    if (key.equals("exists")) {
      throw new IllegalArgumentException("The namespace property 'exists' is reserved");
    }
    if (key.length() > MAX_KEY || value.length() > MAX_VALUE || (key + value).contains("\0")) {
      throw new IllegalArgumentException(
          "A namespace property has at most %d characters in its key and %d in its value, and no NUL"
              .formatted(MAX_KEY, MAX_VALUE));
    }
  }

  private static IllegalArgumentException tooMany() {
    return new IllegalArgumentException(
        "One request sets or removes at most %d namespace properties".formatted(MAX_PROPERTIES));
  }
}
