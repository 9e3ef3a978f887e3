package io.deltaberg.api.iceberg;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendedCredential;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.UrlNames;
import io.deltaberg.storage.Locations;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.credentials.ImmutableCredential;

/** Vends storage credentials for the table that a call names, which its caller may read. */
final class Delegation {
  static final String HEADER = "X-Iceberg-Access-Delegation";

  /** An entry of a reply's {@code storage-credentials}. */
  record Credential(String prefix, Map<String, String> config, @JsonIgnore Instant expiresAt) {
    ImmutableCredential toIceberg() {
      return ImmutableCredential.builder().prefix(prefix).config(config).build();
    }

    @Override
    public String toString() {
      return "Credential[prefix=%s]".formatted(prefix);
    }
  }

  private final Map<String, CredentialVendor> vendors;

  Delegation(Map<String, CredentialVendor> vendors) {
    this.vendors = Map.copyOf(vendors);
  }

  static boolean isRequested(Call call) {
    return call.headerItems(HEADER).stream().anyMatch("vended-credentials"::equalsIgnoreCase);
  }

  /** Empty if the warehouse does not vend: some clients always ask, and have keys of their own. */
  Optional<Credential> forDelta(Call call, String location, String metadataFolder) {
    Warehouse warehouse = call.warehouse();
    CredentialVendor vendor = vendors.get(warehouse.name());
    if (vendor == null) {
      return Optional.empty();
    }
    TableIdentifier table = call.table();
    VendedCredential vended = vendor.vend(location, metadataFolder);
    call.caller().audit("vend", Caller.securable(warehouse, table), "until " + vended.expiresAt());
    call.replyHeader("Cache-Control", "no-store");
    String refreshEndpoint =
        "v1/%s/namespaces/%s/tables/%s/credentials"
            .formatted(
                UrlNames.encode(warehouse.name()),
                UrlNames.encode(table.namespace()),
                UrlNames.encode(table.name()));
    return Optional.of(
        new Credential(
            vended.prefix(),
            vended.configWithRefreshEndpoint(refreshEndpoint),
            vended.expiresAt()));
  }

  /**
   * Empty for a caller who may write the table. A vended credential only reads, and a client would
   * use it in place of its own, which can write.
   */
  Optional<Credential> forNative(Call call, String location) {
    String folder = Locations.canonical(location);
    return call.caller().may(Privilege.WRITE, call.warehouse(), call.table())
        ? Optional.empty()
        : forDelta(call, folder, folder);
  }
}
