package io.deltaberg.publish.format;

import io.deltaberg.storage.FileInfo;
import java.util.List;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;

/**
 * What this process has seen of a publication's surroundings. None of it is stored, and losing it
 * only costs storage calls.
 *
 * @param commit the log's file for the published version, as last seen to match the fingerprint
 * @param storedTag the store's tag for the metadata file, as last seen to have these bytes
 * @param manifests those of the current snapshot, if they have been read or written
 * @param index never changed once it is here; a translation works on a copy
 * @param intactDigest of our folder when it was last found intact
 * @param cleanedDigest of our folder when it was last cleaned
 * @param expiringSince when a snapshot was first seen to be on its way to expiry. From then on, any
 *     replica may publish the same version again without it
 */
public record Observations(
    @Nullable FileInfo commit,
    String storedTag,
    @Nullable List<ManifestFile> manifests,
    PathIndex index,
    String intactDigest,
    String cleanedDigest,
    @Nullable Long expiringSince) {

  static Observations ofFile(String storedTag) {
    return new Observations(null, storedTag, null, new PathIndex(), "", "", null);
  }

  public Observations withCommit(@Nullable FileInfo other) {
    return new Observations(
        other, storedTag, manifests, index, intactDigest, cleanedDigest, expiringSince);
  }

  public Observations withStoredTag(String other) {
    return new Observations(
        commit, other, manifests, index, intactDigest, cleanedDigest, expiringSince);
  }

  public Observations withManifests(@Nullable List<ManifestFile> other) {
    return new Observations(
        commit, storedTag, other, index, intactDigest, cleanedDigest, expiringSince);
  }

  public Observations withIndex(PathIndex other) {
    return new Observations(
        commit, storedTag, manifests, other, intactDigest, cleanedDigest, expiringSince);
  }

  public Observations withIntactDigest(String other) {
    return new Observations(
        commit, storedTag, manifests, index, other, cleanedDigest, expiringSince);
  }

  public Observations withCleanedDigest(String other) {
    return new Observations(
        commit, storedTag, manifests, index, intactDigest, other, expiringSince);
  }

  public Observations withExpiringSince(@Nullable Long other) {
    return new Observations(
        commit, storedTag, manifests, index, intactDigest, cleanedDigest, other);
  }
}
