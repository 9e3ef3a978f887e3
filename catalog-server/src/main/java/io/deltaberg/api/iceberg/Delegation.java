package io.deltaberg.api.iceberg;

import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendedCredential;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.UrlNames;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.storage.Locations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.credentials.ImmutableCredential;

/** Vends storage credentials for the table that a call names, which its caller may read. */
final class Delegation {
  static final String HEADER = "X-Iceberg-Access-Delegation";

  /** An entry of a reply's {@code storage-credentials}. */
  record Credential(String prefix, Map<String, String> config) {
    ImmutableCredential toIceberg() {
      return ImmutableCredential.builder().prefix(prefix).config(config).build();
    }

    @Override
    public String toString() {
      return "Credential[prefix=%s]".formatted(prefix);
    }
  }

  /**
   * What is vended to one caller.
   *
   * @param forLoad an entry for each folder, because DuckDB uses a lone entry only for the table's
   *     location, whatever its prefix
   * @param forRenewal one entry for all the folders, because Iceberg Java's renewal accepts no more
   * @param tag differs whenever the entries do, for use in an ETag
   */
  record Vended(List<Credential> forLoad, Credential forRenewal, String tag) {
    /** For a reply's {@code config}, where PyIceberg and Java's Azure reader look. */
    Map<String, String> config() {
      return forRenewal.config();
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
  Optional<Vended> forDelta(
      Call call, ReaderProfile reader, String location, String metadataFolder) {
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
    Map<String, String> config =
        reader.renewsCredentials()
            ? vended.configWithRefreshEndpoint(refreshEndpoint)
            : vended.config();
    Credential whole = new Credential(vended.prefix(), config);
    boolean oneFolder = (metadataFolder + "/").startsWith(location + "/");
    return Optional.of(
        new Vended(
            oneFolder
                ? List.of(whole)
                : List.of(new Credential(location, config), new Credential(metadataFolder, config)),
            whole,
            vended.expiresAt().toEpochMilli() + (reader.renewsCredentials() ? "" : "-fixed")));
  }

  /**
   * Empty for a caller who may write the table. A vended credential only reads, and a client would
   * use it in place of its own, which can write.
   */
  Optional<Vended> forNative(Call call, ReaderProfile reader, String location) {
    String folder = Locations.canonical(location);
    return call.caller().may(Privilege.WRITE, call.warehouse(), call.table())
        ? Optional.empty()
        : forDelta(call, reader, folder, folder);
  }
}
