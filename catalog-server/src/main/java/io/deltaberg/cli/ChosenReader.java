package io.deltaberg.cli;

import static java.util.stream.Collectors.joining;

import io.deltaberg.readers.KnownReader;
import io.deltaberg.readers.ReaderVersion;
import java.util.Arrays;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The reader that {@code inspect --reader} names. */
record ChosenReader(KnownReader reader, String version) {
  @Override
  public String toString() {
    return reader.title() + " " + version;
  }

  static final class Converter implements ITypeConverter<ChosenReader> {
    @Override
    public ChosenReader convert(String text) {
      String[] parts = text.split("@", 2);
      KnownReader reader =
          Arrays.stream(KnownReader.values())
              .filter(each -> each.id().equalsIgnoreCase(parts[0]))
              .findFirst()
              .orElseThrow(
                  () ->
                      new TypeConversionException(
                          "'%s' is none of %s"
                              .formatted(
                                  parts[0],
                                  Arrays.stream(KnownReader.values())
                                      .map(KnownReader::id)
                                      .collect(joining(", ")))));
      String version = parts.length == 1 ? reader.referenceVersion() : parts[1];
      if (ReaderVersion.of(version).equals(ReaderVersion.UNKNOWN)) {
        throw new TypeConversionException(
            "'%s' is not a version, such as %s".formatted(version, reader.referenceVersion()));
      }
      return new ChosenReader(reader, version);
    }
  }
}
