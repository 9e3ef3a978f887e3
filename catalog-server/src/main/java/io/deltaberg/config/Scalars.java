package io.deltaberg.config;

import java.net.URI;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a setting's text into a value. The setting's type decides, not YAML's guess, so a secret of
 * {@code 0123} or a namespace named {@code no} stays as written. Errors never quote the text, which
 * may be a secret in the wrong place.
 */
final class Scalars {
  /** A number of bytes. */
  record Size(long bytes) {}

  private record Kind(String description, Function<String, @Nullable Object> parser) {}

  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_][A-Za-z0-9_]*|file:[^}]+)})?");

  private static final Map<String, Boolean> BOOLEANS =
      Map.of("true", true, "yes", true, "on", true, "false", false, "no", false, "off", false);

  private static final Map<Class<?>, Kind> KINDS =
      Map.of(
          Integer.class,
          new Kind("a whole number", Integer::valueOf),
          Boolean.class,
          new Kind("true or false", text -> BOOLEANS.get(text.toLowerCase(Locale.ROOT))),
          Duration.class,
          new Kind(
              "a duration, such as 500ms, 30s, 5m, 12h or 7d",
              text -> Units.duration(text).orElse(null)),
          Size.class,
          new Kind(
              "a size, such as 512MB, 100GB or 2GiB",
              text -> Units.size(text).map(Size::new).orElse(null)),
          ZoneId.class,
          new Kind("a time zone, such as Asia/Tokyo, UTC or +09:00", ZoneId::of),
          URI.class,
          new Kind("a URL", URI::create),
          Path.class,
          new Kind("the path of a file", Path::of));

  private Scalars() {}

  static boolean isScalar(Class<?> type) {
    return type == String.class
        || type == Exclusion.class
        || type.isEnum()
        || KINDS.containsKey(type);
  }

  /** Completes "must be". */
  static String describe(Class<?> type) {
    if (type.isEnum()) {
      return "one of " + String.join(", ", choices(type));
    }
    Kind kind = KINDS.get(type);
    return kind == null ? "text" : kind.description();
  }

  /** Null if the text is no value of the type. */
  static @Nullable Object parse(Class<?> type, String text) {
    Kind kind = KINDS.get(type);
    if (kind != null) {
      try {
        return kind.parser().apply(text.strip());
      } catch (IllegalArgumentException | DateTimeException e) {
        return null;
      }
    }
    if (type.isEnum()) {
      int index = choices(type).indexOf(text.strip().toLowerCase(Locale.ROOT));
      return index < 0 ? null : type.getEnumConstants()[index];
    }
    return text;
  }

  /**
   * Replaces each {@code ${NAME}} and {@code ${file:PATH}}. A value is never read as YAML, nor
   * expanded again.
   */
  static String expand(String text, Map<String, String> environment, InputFiles files) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(
                    match.group().startsWith("$$")
                        ? "${"
                        : lookUp(match.group(1), environment, files)));
  }

  private static String lookUp(
      @Nullable String name, Map<String, String> environment, InputFiles files) {
    if (name == null) {
      throw new IllegalArgumentException(
          "write ${NAME} to read the environment, ${file:PATH} to read a file, or $${ for the"
              + " characters themselves");
    }
    if (name.startsWith("file:")) {
      return files.secret(Path.of(name.substring("file:".length()).strip()));
    }
    String value = environment.get(name);
    if (value == null || value.isEmpty()) {
      throw new IllegalArgumentException("the environment variable " + name + " is not set");
    }
    return value;
  }

  private static List<String> choices(Class<?> type) {
    return Arrays.stream(type.getEnumConstants()).map(value -> text((Enum<?>) value)).toList();
  }

  static String text(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
