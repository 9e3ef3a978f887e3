package io.deltaberg.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.ScalarToken;

/** Turns a settings file's bytes into YAML nodes. Every error in the text names its line. */
final class SettingsText {
  private static final int MAX_CHARACTERS = 16_000_000;

  /** A line that has content and a tab in its indentation, which YAML forbids. */
  private static final Pattern TAB_INDENT = Pattern.compile("(?m)^ *\\t[ \\t]*[^\\s#]");

  /** In a line's indentation, or after its dash or its key. */
  private static final Pattern NO_BREAK_SPACE =
      Pattern.compile(" *-? *(?:[\\w.-]+:)?[\\u00a0\\u202f]");

  private SettingsText() {}

  static Node compose(String name, byte[] bytes) {
    String text = decode(name, bytes);
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(true);
    options.setCodePointLimit(MAX_CHARACTERS);
    // Binding follows the records' shape, so aliases cannot nest to blow up the result.
    options.setMaxAliasesForCollections(100_000);
    try {
      return Optional.ofNullable(
              new Yaml(options).compose(new StringReader(spaceOutTabs(text, options))))
          .orElseThrow(() -> new SettingsException(name, "the file is empty; it needs warehouses"));
    } catch (MarkedYAMLException e) {
      requirePlainSpaces(name, text, e.getProblemMark().getLine() + 1);
      // The exception's own message quotes the line, which may hold a secret.
      // So can its problem, when an unquoted secret starts with * and is taken for an alias.
      String problem = e.getProblem().replaceFirst("(undefined alias).*", "$1; quote the value");
      throw new SettingsException(
          name, e.getProblemMark().getLine() + 1, "not valid YAML: " + problem);
    } catch (YAMLException e) {
      throw new SettingsException(name, "not readable as YAML: " + e.getMessage());
    }
  }

  /** YAML takes a no-break space for a letter, and stumbles only on a later line. */
  private static void requirePlainSpaces(String name, String text, int upToLine) {
    List<String> lines = text.lines().limit(upToLine).toList();
    for (int i = 0; i < lines.size(); i++) {
      if (NO_BREAK_SPACE.matcher(lines.get(i)).lookingAt()) {
        throw new SettingsException(
            name, i + 1, "not valid YAML: a no-break space stands for a plain one; type it again");
      }
    }
  }

  /** YAML is UTF-8, or UTF-16 with a byte order mark, whose bytes never begin UTF-8 text. */
  private static String decode(String name, byte[] bytes) {
    Charset charset = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xfe ? UTF_16 : UTF_8;
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    boolean malformed =
        charset.newDecoder().decode(ByteBuffer.wrap(bytes), decoded, true).isError();
    String text = decoded.flip().toString();
    String good =
        text.codePoints()
            .takeWhile(StreamReader::isPrintable)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();
    if (malformed || good.length() < text.length()) {
      throw new SettingsException(
          name,
          (int) (good + "?").lines().count(),
          "a character is not UTF-8 text, or is a control character; save the file as UTF-8");
    }
    return text;
  }

  /**
   * YAML lets tabs separate tokens and end lines, but SnakeYAML refuses them there. Tabs inside
   * values stay as they are, and so do those in indentation, for SnakeYAML to refuse.
   */
  private static String spaceOutTabs(String text, LoaderOptions options) {
    if (text.indexOf('\t') < 0) {
      return text;
    }
    StringBuilder spaced = new StringBuilder(text.replace('\t', ' '));
    TAB_INDENT
        .matcher(text)
        .results()
        .forEach(indent -> spaced.replace(indent.start(), indent.end(), indent.group()));
    int[] original = text.codePoints().toArray();
    int[] result = spaced.codePoints().toArray();
    ScannerImpl scanner = new ScannerImpl(new StreamReader(spaced.toString()), options);
    while (scanner.checkToken()) {
      if (scanner.getToken() instanceof ScalarToken value) {
        int start = value.getStartMark().getIndex();
        System.arraycopy(original, start, result, start, value.getEndMark().getIndex() - start);
      }
    }
    return new String(result, 0, result.length);
  }
}
