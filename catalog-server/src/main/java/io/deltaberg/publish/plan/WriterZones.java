package io.deltaberg.publish.plan;

import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.translate.schema.SchemaHistory;
import io.deltaberg.translate.values.FileMetrics;
import io.deltaberg.translate.values.Statistics;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * The zones besides UTC that a writer may have been in, given that it spelled some bounds with a Z.
 * London writes a Z in winter, the Azores in summer, and Morocco during Ramadan.
 */
record WriterZones(List<ZoneRules> possible) {
  /** One zone for each set of dates on which clocks still change to or from UTC. */
  private static final List<ZoneRules> SEASONAL =
      Stream.of("Europe/London", "Atlantic/Azores", "Africa/Casablanca")
          .map(id -> ZoneId.of(id).getRules())
          .toList();

  /** From those of the files whose timestamp bounds all end in Z. */
  static WriterZones of(List<AddFile> files, Statistics statistics, SchemaHistory history) {
    Types.TimestampType type = Types.TimestampType.withZone();
    List<ZoneRules> possible = new ArrayList<>(SEASONAL);
    for (AddFile file : files) {
      if (statistics.showUtc(file)) {
        FileMetrics metrics = statistics.translate(file, 0);
        Stream.of(metrics.lower(), metrics.upper())
            .flatMap(bounds -> bounds.toMap().entrySet().stream())
            .filter(bound -> type.equals(history.type(bound.getKey())))
            .map(bound -> instant(Conversions.<Long>fromByteBuffer(type, bound.getValue())))
            .forEach(at -> possible.removeIf(zone -> !zone.getOffset(at).equals(ZoneOffset.UTC)));
      }
    }
    return new WriterZones(possible);
  }

  /** Whether a time with no zone, here read as UTC, means that same instant in all of them. */
  boolean agreeWithUtc(long micros) {
    LocalDateTime local = LocalDateTime.ofInstant(instant(micros), ZoneOffset.UTC);
    return possible.stream().allMatch(zone -> zone.getOffset(local).equals(ZoneOffset.UTC));
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
