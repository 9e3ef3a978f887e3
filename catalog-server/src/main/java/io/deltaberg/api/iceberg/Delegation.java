package io.deltaberg.api.iceberg;

import io.deltaberg.auth.Privilege;
import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.VendedCredential;
import io.deltaberg.auth.vending.VendingException;
import io.deltaberg.catalog.LoadedTable;
import io.deltaberg.catalog.Warehouse;
import io.deltaberg.directory.ResolvedTable;
import io.deltaberg.http.Call;
import io.deltaberg.http.Caller;
import io.deltaberg.http.UrlNames;
import io.deltaberg.readers.ReaderProfile;
import io.deltaberg.storage.CatalogCredentialStorage;
import io.deltaberg.storage.Cloud;
import io.deltaberg.storage.FileInfo;
import io.deltaberg.storage.Locations;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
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
   * @param config for a reply's {@code config}, where PyIceberg and Java's Azure reader look
   * @param forLoad an entry for each folder, because DuckDB uses a lone entry only for the table's
   *     location, whatever its prefix
   * @param forRenewal one entry for all the folders that a credential opens, because Iceberg Java's
   *     renewal accepts no more
   * @param tag differs whenever the entries do, for use in an ETag
   */
  record Vended(
      Map<String, String> config,
      List<Credential> forLoad,
      List<Credential> forRenewal,
      String tag) {
    @Override
    public String toString() {
      return "Vended" + forLoad;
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
  Optional<Vended> forDelta(Call call, ReaderProfile reader, LoadedTable table) {
    return vendorOf(call)
        .map(vendor -> issue(call, vendor, table))
        .map(issued -> handOut(call, reader, issued, table.location(), table.folder()));
  }

  private Optional<CredentialVendor> vendorOf(Call call) {
    return Optional.ofNullable(vendors.get(call.warehouse().name()));
  }

  /** One credential for the table and our folder, or else one for each of them. */
  private static List<VendedCredential> issue(
      Call call, CredentialVendor vendor, LoadedTable table) {
    Warehouse warehouse = call.warehouse();
    if (warehouse.settings().catalog() != null) {
      ResolvedTable resolved =
          warehouse
              .directory()
              .resolve(call.table())
              .filter(now -> now.location().equals(table.location()))
              .orElseThrow(
                  () -> new VendingException("The catalog has just changed the table", null));
      FileInfo commit = table.publication().seen().commit();
      if (resolved.storage() instanceof CatalogCredentialStorage storage && commit != null) {
        return storage.vend(vendor, table.folder(), commit.location());
      }
    }
    return List.of(vendor.vend(table.location(), table.folder()));
  }

  private static Vended handOut(
      Call call,
      ReaderProfile reader,
      List<VendedCredential> issued,
      String location,
      String metadataFolder) {
    List<Instant> ends = issued.stream().map(VendedCredential::expiresAt).toList();
    call.caller()
        .audit(
            "vend",
            Caller.securable(call.warehouse(), call.table()),
            "until " + Collections.min(ends));
    call.replyHeader("Cache-Control", "no-store");
    String tag =
        ends.stream().map(end -> Long.toString(end.toEpochMilli())).collect(Collectors.joining("-"))
            + (reader.renewsCredentials() ? "" : "-fixed");
    VendedCredential first = issued.get(0);
    Map<String, String> config = config(call, reader, first, "");
    if (issued.size() == 1) {
      List<Credential> whole = List.of(new Credential(first.prefix(), config));
      boolean oneFolder = (metadataFolder + "/").startsWith(location + "/");
      return new Vended(
          config,
          oneFolder
              ? whole
              : List.of(new Credential(location, config), new Credential(metadataFolder, config)),
          whole,
          tag);
    }
    // Java's Azure reader keeps a SAS for each account in one map, and renews them all at once.
    // Its other readers renew each credential by itself, and accept no second one in the answer.
    boolean apart = Cloud.of(location) != Cloud.AZURE;
    Credential data =
        new Credential(location, config(call, reader, first, apart ? "?folder=data" : ""));
    Credential metadata =
        new Credential(
            metadataFolder, config(call, reader, issued.get(1), apart ? "?folder=metadata" : ""));
    Map<String, String> merged = new TreeMap<>(data.config());
    merged.putAll(metadata.config());
    List<Credential> both = List.of(data, metadata);
    List<Credential> forRenewal =
        switch (String.valueOf(call.query("folder"))) {
          case "data" -> List.of(data);
          case "metadata" -> List.of(metadata);
          default -> both;
        };
    return new Vended(merged, both, forRenewal, tag);
  }

  private static Map<String, String> config(
      Call call, ReaderProfile reader, VendedCredential vended, String renewalQuery) {
    if (!reader.renewsCredentials()) {
      return vended.config();
    }
    return vended.configWithRefreshEndpoint(
        "v1/%s/namespaces/%s/tables/%s/credentials%s"
            .formatted(
                UrlNames.encode(call.warehouse().name()),
                UrlNames.encode(call.table().namespace()),
                UrlNames.encode(call.table().name()),
                renewalQuery));
  }

  /**
   * Empty for a caller who may write the table. A vended credential only reads, and a client would
   * use it in place of its own, which can write.
   */
  Optional<Vended> forNative(Call call, ReaderProfile reader, String location) {
    String folder = Locations.canonical(location);
    return call.caller().may(Privilege.WRITE, call.warehouse(), call.table())
        ? Optional.empty()
        : vendorOf(call)
            .map(
                vendor ->
                    handOut(call, reader, List.of(vendor.vend(folder, folder)), folder, folder));
  }
}
