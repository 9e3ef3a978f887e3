package io.deltaberg.storage;

import io.deltaberg.auth.vending.CredentialVendor;
import io.deltaberg.auth.vending.TableCredential;
import io.deltaberg.auth.vending.VendedCredential;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The storage of one table whose catalog gives credentials. The table's folder is only read, with
 * the catalog's credential if there is one. Our own folder is reached under the server's identity.
 */
public final class CatalogCredentialStorage extends ForwardingStorage {
  /** Clients may be given the credential, and Java's renew five minutes before its end. */
  private static final Duration LEAST_LEFT = Duration.ofMinutes(15);

  /** Keeps a catalog that gives only short credentials from being asked at every call. */
  private static final Duration LEAST_USE = Duration.ofSeconds(10);

  /**
   * A catalog's consent to read a table.
   *
   * @param credential null if the catalog has none for this store
   */
  public record Grant(@Nullable TableCredential credential, Instant expiresAt) {}

  private record InUse(Grant grant, Storage reader, Instant renewAt) {}

  /** Whether a credential of our own read the table. */
  private record Trial(VendedCredential tried, boolean reads) {}

  private final Storage own;
  private final String table;
  private final Supplier<Grant> catalog;
  private final InstantSource clock;
  private final Object renewal = new Object();
  private volatile InUse inUse;
  private volatile @Nullable Trial lastTrial;

  /**
   * @param catalog asks for a new grant, and throws {@link StorageDeniedException} if it is denied
   */
  public CatalogCredentialStorage(
      Storage own, String table, Grant first, Supplier<Grant> catalog, InstantSource clock) {
    this.own = own;
    this.table = table;
    this.catalog = catalog;
    this.clock = clock;
    this.inUse = use(first);
  }

  /** The grant in use, renewed first if it is near its end. */
  public Grant grant() {
    return current().grant();
  }

  /**
   * What a client needs to read the table. That is one credential of our own if it reaches the
   * data, since every client takes one. Otherwise it is the catalog's for the data, and then ours
   * for the metadata.
   *
   * @param file any file of the table, to try a credential on
   */
  public List<VendedCredential> vend(CredentialVendor vendor, String metadataFolder, String file) {
    Grant grant = grant();
    TableCredential issued = grant.credential();
    // A SAS opens only one folder.
    if (issued == null || Cloud.of(table) != Cloud.AZURE) {
      VendedCredential forBoth = vendor.vend(table, metadataFolder);
      if (issued == null || reads(forBoth, file)) {
        return List.of(forBoth);
      }
    }
    return List.of(
        vendor.passOn(table, issued, grant.expiresAt()),
        vendor.vend(metadataFolder, metadataFolder));
  }

  /** A cloud issues a credential for any folder, and only a read shows whether it opens it. */
  private boolean reads(VendedCredential vended, String file) {
    Trial last = lastTrial;
    if (last != null && last.tried().equals(vended)) {
      return last.reads();
    }
    boolean reads = true;
    try {
      own.readingWith(table, vended.secret()).read(file, 0, 1);
    } catch (StorageDeniedException denied) {
      reads = false;
    }
    lastTrial = new Trial(vended, reads);
    return reads;
  }

  /** Takes a grant that was asked for anyway, if that spares a renewal. */
  public void offer(Grant fresh) {
    InUse now = inUse;
    if (isDue(now) || (fresh.credential() == null) != (now.grant().credential() == null)) {
      inUse = use(fresh);
    }
  }

  private boolean isDue(InUse used) {
    return !clock.instant().isBefore(used.renewAt());
  }

  private InUse use(Grant grant) {
    TableCredential credential = grant.credential();
    Instant soonest = clock.instant().plus(LEAST_USE);
    Instant due = grant.expiresAt().minus(LEAST_LEFT);
    return new InUse(
        grant,
        credential == null ? own : own.readingWith(table, credential),
        due.isAfter(soonest) ? due : soonest);
  }

  private InUse current() {
    InUse seen = inUse;
    if (!isDue(seen)) {
      return seen;
    }
    synchronized (renewal) {
      InUse old = inUse;
      try {
        inUse = isDue(old) ? use(catalog.get()) : old;
      } catch (StorageException e) {
        // A credential that has not ended carries a translation through the catalog's outage.
        if (e instanceof StorageDeniedException
            || !clock.instant().isBefore(old.grant().expiresAt())) {
          throw e;
        }
        inUse = new InUse(old.grant(), old.reader(), clock.instant().plus(LEAST_USE));
      }
      return inUse;
    }
  }

  @Override
  protected <T> T forward(Method method, String location, Function<Storage, T> call) {
    if (!Locations.isAtOrInside(location, table)) {
      return call.apply(own);
    }
    if (method.stores() || method == Method.DELETE) {
      throw new StorageDeniedException(location + " lies in a table that is only read", null);
    }
    InUse used = current();
    try {
      return call.apply(used.reader());
    } catch (StorageDeniedException e) {
      // The credential may have been revoked, so the next call gets another.
      if (used.grant().credential() != null && inUse.equals(used)) {
        inUse = new InUse(used.grant(), used.reader(), Instant.MIN);
      }
      throw e;
    }
  }

  /** The connections belong to the warehouse. */
  @Override
  public void close() {}
}
