package io.deltaberg.http;

import io.deltaberg.auth.AuditEvent;
import io.deltaberg.auth.Principal;
import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.Securable;
import io.deltaberg.catalog.Warehouse;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.jspecify.annotations.Nullable;

/**
 * Who made a request, and the checks of its grants. The {@code require} methods audit a denial, and
 * throw for something hidden exactly what the catalog throws for something missing. They never look
 * at storage, so the time that they take gives nothing away either.
 *
 * @param reader the program that the request says it comes from
 * @param audited false on a server without auth, which has no callers to tell apart
 */
public record Caller(
    Principal principal,
    String address,
    @Nullable String reader,
    String requestId,
    boolean audited) {

  public boolean sees(Warehouse warehouse) {
    return principal.sees(Securable.of(warehouse.name()));
  }

  public boolean sees(Warehouse warehouse, Namespace namespace) {
    return principal.sees(securable(warehouse, namespace));
  }

  /** For a table or a view. */
  public boolean may(Privilege privilege, Warehouse warehouse, TableIdentifier table) {
    return principal.may(privilege, securable(warehouse, table));
  }

  public void requireVisible(Warehouse warehouse, Namespace namespace) {
    if (!sees(warehouse, namespace)) {
      throw denied(securable(warehouse, namespace), "hidden", noSuchNamespace(namespace));
    }
  }

  public void requireOnTable(Privilege privilege, Warehouse warehouse, TableIdentifier table) {
    requireOnLeaf(privilege, securable(warehouse, table), () -> noSuchTable(table));
  }

  public void requireOnView(Privilege privilege, Warehouse warehouse, TableIdentifier view) {
    requireOnLeaf(privilege, securable(warehouse, view), () -> noSuchView(view));
  }

  /** Answers 403 and never 404, as suits a name that the caller wants to create. */
  public void require(Privilege privilege, Securable target) {
    if (!principal.may(privilege, target)) {
      String lacked = privilege.name().toLowerCase(Locale.ROOT);
      throw denied(
          target,
          "no " + lacked + " grant",
          new ForbiddenException("%s has no %s grant on %s", principal.name(), lacked, target));
    }
  }

  public void audit(String event, Object target, @Nullable String detail) {
    if (audited) {
      new AuditEvent(event, principal.name(), target.toString(), detail, address, reader, requestId)
          .log();
    }
  }

  public static Securable securable(Warehouse warehouse, Namespace namespace) {
    return Securable.of(warehouse.name()).child(namespace.levels());
  }

  public static Securable securable(Warehouse warehouse, TableIdentifier table) {
    return securable(warehouse, table.namespace()).child(table.name());
  }

  Caller as(Principal identified) {
    return new Caller(identified, address, reader, requestId, audited);
  }

  public RuntimeException denied(Object target, String reason, RuntimeException reply) {
    audit("deny", target, reason);
    return reply;
  }

  static NoSuchWarehouseException noSuchWarehouse(@Nullable String name) {
    return name == null
        ? new NoSuchWarehouseException("No default warehouse: set the client's 'warehouse'")
        : new NoSuchWarehouseException("Warehouse does not exist: %s", name);
  }

  public static NoSuchNamespaceException noSuchNamespace(Namespace namespace) {
    return new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
  }

  public static NoSuchTableException noSuchTable(TableIdentifier table) {
    return new NoSuchTableException("Table does not exist: %s", table);
  }

  public static NoSuchViewException noSuchView(TableIdentifier view) {
    return new NoSuchViewException("View does not exist: %s", view);
  }

  private void requireOnLeaf(
      Privilege privilege, Securable target, Supplier<RuntimeException> missing) {
    if (!principal.may(Privilege.READ, target)) {
      throw denied(target, "hidden", missing.get());
    }
    require(privilege, target);
  }
}
