package io.deltaberg.directory;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A warehouse's {@code exclude} patterns. One that matches a namespace hides all that is in it. */
public final class Exclusions {
  private final List<Pattern> patterns;

  public Exclusions(List<String> globs) {
    patterns = globs.stream().map(Exclusions::compile).toList();
  }

  /** Whether a pattern matches this name or one of the namespaces above it. */
  public boolean hide(List<String> path) {
    for (int depth = 1; depth <= path.size(); depth++) {
      if (matches(String.join(".", path.subList(0, depth)))) {
        return true;
      }
    }
    return false;
  }

  /** {@code scratch.*} leaves nothing in {@code scratch}, so that is hidden too. */
  public boolean hideNamespace(List<String> path) {
    return hide(path) || matches(String.join(".", path) + ".");
  }

  private boolean matches(String name) {
    return patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches());
  }

  private static Pattern compile(String glob) {
    String regex =
        glob.codePoints()
            .mapToObj(
                c ->
                    switch (c) {
                      case '*' -> ".*";
                      case '?' -> ".";
                      default -> Pattern.quote(Character.toString(c));
                    })
            .collect(Collectors.joining());
    return Pattern.compile(regex, Pattern.DOTALL);
  }
}
