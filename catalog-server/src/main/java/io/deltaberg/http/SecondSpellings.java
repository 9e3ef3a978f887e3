package io.deltaberg.http;

import io.deltaberg.auth.Privilege;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.directory.TableDirectory;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Lets a request that reads use a second spelling of a name, such as {@code SALES} or {@code sales}
 * for {@code sales.db}. The name as written always comes first. If the caller cannot find that one,
 * the request is handled again under the listed spelling, with the grants on that spelling alone.
 */
final class SecondSpellings {
  private SecondSpellings() {}

  /** Whether the name as written is hidden from the caller, and the listed spelling is not. */
  static boolean isOnlyChance(Route route, Call call) {
    return isWorthTrying(route, call)
        && !(call.hasPathParameter("table")
            ? call.caller().may(Privilege.READ, call.warehouse(), call.askedTable())
            : call.caller().sees(call.warehouse(), call.askedNamespace()));
  }

  /** Whether there is a spelling left to try that the caller may see. */
  static boolean isWorthTrying(Route route, Call call) {
    if (call.isRespelled()
        || writes(route)
        || !route.access().hasTarget()
        || !call.hasPathParameter("namespace")
        || call.hasPathParameter("view")) {
      return false;
    }
    Warehouse warehouse = call.warehouse();
    TableDirectory directory = warehouse.directory();
    return call.hasPathParameter("table")
        ? directory
            .listedSpelling(call.askedTable())
            .filter(listed -> call.caller().may(Privilege.READ, warehouse, listed))
            .isPresent()
        : directory
            .listedSpelling(call.askedNamespace())
            .filter(listed -> call.caller().sees(warehouse, listed))
            .isPresent();
  }

  /** A route that creates something asks only that the caller sees the namespace. */
  private static boolean writes(Route route) {
    return route.access() == Access.WRITE
        || (route.access() == Access.SEE && route.method().equals("POST"));
  }

  static boolean isMissing(Throwable error) {
    return error instanceof NoSuchTableException || error instanceof NoSuchNamespaceException;
  }

  /** What is missing under both spellings is reported as it was written. */
  static RuntimeException missing(Call call) {
    return call.hasPathParameter("table")
        ? Caller.noSuchTable(call.askedTable())
        : Caller.noSuchNamespace(call.askedNamespace());
  }
}
