package io.deltaberg.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual, so that tests run what users paste. */
public record DocPage(String text) {
  /** Reads a page such as {@code clients/curl.md}, and points it at a running server. */
  public static DocPage read(String name, String serverUri) throws IOException {
    String text = Files.readString(Programs.ROOT.resolve("docs").resolve(name));
    return new DocPage(text.replace("http://127.0.0.1:8181", serverUri));
  }

  /** The code blocks in one language, in order. There must be at least one. */
  public List<String> snippets(String language) {
    List<String> snippets =
        Pattern.compile("(?ms)^```" + language + "\\n(.*?)^```$")
            .matcher(text)
            .results()
            .map(block -> block.group(1))
            .toList();
    if (snippets.isEmpty()) {
      throw new AssertionError("The page has no " + language + " block");
    }
    return snippets;
  }
}
