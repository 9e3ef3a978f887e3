package io.deltaberg.overlay;

import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.overlay.FolderClaims.Claim;
import io.deltaberg.overlay.FolderClaims.State;
import io.deltaberg.storage.Locations;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Decides which folder a table or view gets. A client's wish counts only where it is harmless. */
final class Placement {
  private final String warehouse;
  private final OverlayFolder overlay;
  private final FolderClaims claims;

  Placement(String warehouse, OverlayFolder overlay, FolderClaims claims) {
    this.warehouse = warehouse;
    this.overlay = overlay;
    this.claims = claims;
  }

  /** The requested folder if it is vacant, or else a new one. */
  String choose(TableIdentifier name, @Nullable String requested) {
    return vacant(requested).orElseGet(() -> overlay.newFolder(name));
  }

  /** The requested folder, if it is in the overlay, apart from all others, and empty. */
  Optional<String> vacant(@Nullable String requested) {
    return overlay
        .tableFolder(requested)
        .filter(folder -> onlyClaim(folder, claim -> claim.state() == State.DROPPED))
        .filter(folder -> overlay.filesIn(folder).isEmpty());
  }

  /**
   * The folder for the commit that ends a staged create. Its data is written, so it cannot move.
   */
  String staged(TableIdentifier name, String location) {
    Predicate<Claim> stagedForName =
        claim ->
            claim.state() == State.STAGED
                && claim.warehouse().equals(warehouse)
                && claim.owner().equals(name);
    return overlay
        .tableFolder(location)
        .filter(folder -> !claims.overlapping(folder).isEmpty() && onlyClaim(folder, stagedForName))
        .or(() -> vacant(location))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Cannot create %s at %s. Use the location that the staged create returned"
                        .formatted(name, location)));
  }

  /**
   * The canonical location of a metadata file that the caller may register: one that belongs to
   * nobody, or to a dropped table that the caller could write.
   */
  String registrable(String metadataLocation, Predicate<TableIdentifier> mayWrite) {
    return OverlayFolder.within(overlay.root(), metadataLocation)
        .filter(file -> claims.overlapping(file).stream().allMatch(abandoned(mayWrite)))
        .filter(file -> overlay.tableFolder(topFolder(file)).isPresent())
        .orElseThrow(() -> unregistrable(metadataLocation));
  }

  /** The folder that a registered file gives as its location, if the caller may have it. */
  String adopt(String metadataFile, String location, Predicate<TableIdentifier> mayWrite) {
    return overlay
        .tableFolder(location)
        .filter(folder -> Locations.isInside(metadataFile, folder))
        .filter(folder -> onlyClaim(folder, abandoned(mayWrite)))
        .filter(folder -> !overlay.storage().isFolder(LogFolder.of(folder)))
        .orElseThrow(() -> unregistrable(metadataFile));
  }

  private String topFolder(String file) {
    int end = file.indexOf('/', overlay.root().length() + 1);
    return end < 0 ? overlay.root() : file.substring(0, end);
  }

  private Predicate<Claim> abandoned(Predicate<TableIdentifier> mayWrite) {
    return claim ->
        claim.state() != State.LIVE
            && claim.warehouse().equals(warehouse)
            && mayWrite.test(claim.owner());
  }

  /** Whether nothing overlaps a folder, but for an acceptable claim on that very folder. */
  private boolean onlyClaim(String folder, Predicate<Claim> acceptable) {
    List<Claim> overlapping = claims.overlapping(folder);
    return overlapping.stream()
        .allMatch(claim -> claim.folder().equals(folder) && acceptable.test(claim));
  }

  private IllegalArgumentException unregistrable(String file) {
    return new IllegalArgumentException(
        ("Cannot register %s: the file must lie in the location that it names, and that must be a"
                + " plainly named folder in %s which belongs to no other table")
            .formatted(file, overlay.root()));
  }
}
