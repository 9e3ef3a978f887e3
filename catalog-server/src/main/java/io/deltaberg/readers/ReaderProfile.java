package io.deltaberg.readers;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a request, as far as the reply depends on it. All versions of a reader that have the
 * same faults have equal profiles, so there are few.
 *
 * @param reader null if the request names none that is known
 * @param needsRowReader the traits for which vectorized reads must be off
 * @param needsSpareSchema the traits for which it, or a reader that it loads tables for, needs one
 * @param misread the traits that it reads wrong with no error
 * @param renewsCredentials whether it may be told where to renew a vended credential
 */
public record ReaderProfile(
    @Nullable KnownReader reader,
    Set<Trait> needsRowReader,
    Set<Trait> needsSpareSchema,
    Set<Trait> misread,
    boolean renewsCredentials) {

  public static final String ACCEPT_MISREADS_HEADER = "X-Deltaberg-Accept-Misreads";

  /** An unknown reader gets the reply that is safe for all, which is also what is stored. */
  public static final ReaderProfile UNKNOWN =
      new ReaderProfile(
          null,
          traits(ReaderFault.ALL, ReaderFault.Effect.NEEDS_ROW_READER),
          Set.of(),
          Set.of(),
          true);

  /**
   * From a request's {@code X-Client-Version} and {@code User-Agent}, either of which may be empty.
   */
  public static ReaderProfile identify(String clientVersion, String userAgent) {
    for (String header : List.of(clientVersion, userAgent)) {
      for (KnownReader reader : KnownReader.values()) {
        Optional<ReaderVersion> version = reader.versionIn(header);
        if (version.isPresent()) {
          return of(reader, version.get());
        }
      }
    }
    return UNKNOWN;
  }

  private static ReaderProfile of(KnownReader reader, ReaderVersion version) {
    List<ReaderFault> faults = ReaderFault.of(reader, version);
    return new ReaderProfile(
        reader,
        // Only Iceberg Java heeds that property, so the others share the stored reply.
        reader == KnownReader.SPARK
            ? traits(faults, ReaderFault.Effect.NEEDS_ROW_READER)
            : UNKNOWN.needsRowReader,
        traits(
            ReaderFault.ALL.stream().filter(fault -> fault.reader().loadsAs() == reader).toList(),
            ReaderFault.Effect.NEEDS_SPARE_SCHEMA),
        traits(faults, ReaderFault.Effect.MISREADS),
        traits(faults, ReaderFault.Effect.NEEDS_FIXED_CREDENTIAL).isEmpty());
  }

  /** The same reader, run by somebody who knows that their queries avoid its faults. */
  public ReaderProfile acceptingMisreads() {
    return new ReaderProfile(reader, needsRowReader, needsSpareSchema, Set.of(), renewsCredentials);
  }

  /**
   * The Delta version from which it reads every snapshot right: 0 if it reads all, and {@link
   * TraitExtent#CURRENT} if it misreads the newest.
   */
  public long misreadsBefore(Map<Trait, TraitExtent> traits) {
    long version = 0;
    for (Trait trait : misread) {
      TraitExtent extent = traits.get(trait);
      version = extent == null ? version : Math.max(version, extent.goneAt());
    }
    return version;
  }

  public boolean mayVectorize(Set<Trait> traits) {
    return Collections.disjoint(needsRowReader, traits);
  }

  private static Set<Trait> traits(List<ReaderFault> faults, ReaderFault.Effect effect) {
    return faults.stream()
        .filter(fault -> fault.effect() == effect)
        .map(ReaderFault::trait)
        .collect(Collectors.toUnmodifiableSet());
  }
}
