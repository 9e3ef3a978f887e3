package io.deltaberg.readers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds the docs to the table of faults. {@code -Dfixtures.write=true} rewrites their rows. */
class ReaderDocsTest {
  private static final Path PAGE = Path.of("../docs/readers.md");
  private static final Pattern ROWS = Pattern.compile("(?<=\\| Cure \\|\n[-|]{25}\n)(\\|.*\n)*");

  @Test
  void listsEveryFaultAndNoOther() throws IOException {
    String rows = ReaderFault.ALL.stream().map(ReaderDocsTest::row).collect(joining());
    if (Boolean.getBoolean("fixtures.write")) {
      Files.writeString(
          PAGE, ROWS.matcher(Files.readString(PAGE)).replaceFirst(Matcher.quoteReplacement(rows)));
    }

    assertThat(ROWS.matcher(Files.readString(PAGE)).results().map(match -> match.group()))
        .containsExactly(rows);
  }

  @Test
  void namesEveryReaderWithItsReferenceVersion() throws IOException {
    List<String> lines = Files.readAllLines(PAGE);

    assertThat(KnownReader.values())
        .allSatisfy(
            reader ->
                assertThat(lines)
                    .anyMatch(
                        line ->
                            line.startsWith("| `%s` |".formatted(reader.id()))
                                && line.endsWith(" %s |".formatted(reader.referenceVersion()))));
  }

  private static String row(ReaderFault fault) {
    String versions =
        fault.fixedIn() == null
            ? "All"
            : fault.since() == null
                ? "Before " + fault.fixedIn()
                : "From %s, before %s".formatted(fault.since(), fault.fixedIn());
    String load =
        switch (fault.effect()) {
          case NEEDS_ROW_READER -> "Vectorized reads off";
          case NEEDS_FIXED_CREDENTIAL -> "No refresh endpoint";
          case NEEDS_SPARE_SCHEMA -> "[A spare schema](#changes-to-the-reply)";
          case FAILS -> "Served";
          case MISREADS -> fault.isRefused() ? "**Refused**" : "**Not guarded**";
        };
    String cure =
        switch (fault.cure()) {
          case NONE -> "";
          case COPY_WHEN_NEEDED -> "`copy: when-needed`";
          case COPY_PORTABLE -> "`copy: portable`";
          case EXCLUDE_COLUMNS -> "`exclude-columns`";
          case NO_METADATA_ROOT -> "No `metadata-root`";
        };
    String symptom =
        fault.link() == null
            ? fault.symptom()
            : "[%s](%s)".formatted(fault.symptom(), fault.link());
    return "| %s |\n"
        .formatted(
            String.join(
                " | ",
                fault.reader().title(),
                versions,
                fault.trait().description(),
                symptom,
                load,
                cure));
  }
}
