package io.deltaberg.auth;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Something that a grant can name: a warehouse, then namespace levels, then a table or view. Parts
 * are compared whole and by case, so {@code lake.t1} says nothing of {@code lake.t10}.
 */
public record Securable(List<String> parts) {
  /** Every warehouse, written {@code *}. */
  public static final Securable EVERYTHING = new Securable(List.of());

  private static final Pattern PLAIN = Pattern.compile("[^.`*]+");
  private static final Pattern PART =
      Pattern.compile("\\G(?:(" + PLAIN + ")|`((?:[^`]|``)++)`)(?:\\.(?!\\z)|\\z)");

  public Securable {
    parts = List.copyOf(parts);
  }

  public static Securable of(String... parts) {
    return new Securable(List.of(parts));
  }

  /** Reads a dotted name. As in Spark SQL, backticks quote a part and a backtick is doubled. */
  public static Securable parse(String text) {
    if (text.equals("*")) {
      return EVERYTHING;
    }
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(text);
    while (part.find()) {
      parts.add(part.group(1) != null ? part.group(1) : part.group(2).replace("``", "`"));
      if (part.end() == text.length()) {
        return new Securable(parts);
      }
    }
    throw new IllegalArgumentException(
        ("cannot grant on '%s': write *, WAREHOUSE, WAREHOUSE.NAMESPACE or"
                + " WAREHOUSE.NAMESPACE.TABLE, with backticks around a name that holds . or *."
                + " A grant covers everything inside what it names")
            .formatted(text));
  }

  public Securable child(String... names) {
    List<String> longer = new ArrayList<>(parts);
    longer.addAll(List.of(names));
    return new Securable(longer);
  }

  /** Whether {@code other} is this, or lies inside it. */
  public boolean contains(Securable other) {
    return other.parts.size() >= parts.size() && other.parts.subList(0, parts.size()).equals(parts);
  }

  /** The form that {@link #parse} reads. */
  @Override
  public String toString() {
    return parts.isEmpty() ? "*" : parts.stream().map(Securable::quoted).collect(joining("."));
  }

  private static String quoted(String part) {
    return PLAIN.matcher(part).matches() ? part : "`" + part.replace("`", "``") + "`";
  }
}
