package io.deltaberg.server;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendingSettings;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.concurrent.Scheduler;
import io.deltaberg.refresh.Refresher;
import org.jspecify.annotations.Nullable;

/** A warehouse and the parts that depend on its settings alone, and so last as long as those. */
record RunningWarehouse(
    Warehouse warehouse, @Nullable CredentialVendor vendor, Refresher refresher) {
  /** Starts nothing, and does not close the warehouse if it fails. */
  static RunningWarehouse open(Warehouse warehouse, Scheduler scheduler) {
    Preflight.checkWritable(warehouse);
    VendingSettings vending = warehouse.settings().vending();
    Refresher refresher = new Refresher(warehouse, scheduler);
    try {
      return new RunningWarehouse(
          warehouse, vending == null ? null : Server.vendor(warehouse, vending), refresher);
    } catch (RuntimeException e) {
      refresher.close();
      throw e;
    }
  }

  void stopBackgroundWork() {
    refresher.close();
    warehouse.stopMaintenance();
  }

  /** Closes the parts beside the warehouse. */
  void closeParts() {
    refresher.close();
    if (vendor != null) {
      vendor.close();
    }
  }
}
