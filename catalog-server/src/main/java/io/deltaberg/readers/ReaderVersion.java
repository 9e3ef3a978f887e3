package io.deltaberg.readers;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A reader's version, as far as it orders releases.
 *
 * @param released false for a build on the way to this version, which may lack its fixes
 */
public record ReaderVersion(int major, int minor, int patch, boolean released) {
  /** Stands for a version that a reader does not give. It is older than every fix. */
  public static final ReaderVersion UNKNOWN = new ReaderVersion(0, 0, 0, false);

  private static final Pattern FORM =
      Pattern.compile(
          "v?(\\d{1,9})(?:\\.(\\d{1,9}))?(?:\\.(\\d{1,9}))?([-.]?(?:dev|rc|a\\d|b\\d|alpha|beta|snapshot))?",
          Pattern.CASE_INSENSITIVE);

  private static final Comparator<ReaderVersion> ORDER =
      Comparator.comparingInt(ReaderVersion::major)
          .thenComparingInt(ReaderVersion::minor)
          .thenComparingInt(ReaderVersion::patch)
          .thenComparing(ReaderVersion::released);

  /** The version with which a text starts, or {@link #UNKNOWN}. */
  public static ReaderVersion of(String text) {
    Matcher match = FORM.matcher(text);
    return match.lookingAt()
        ? new ReaderVersion(
            number(match, 1), number(match, 2), number(match, 3), match.group(4) == null)
        : UNKNOWN;
  }

  private static int number(Matcher match, int group) {
    return match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
  }

  boolean isBefore(ReaderVersion other) {
    return ORDER.compare(this, other) < 0;
  }
}
