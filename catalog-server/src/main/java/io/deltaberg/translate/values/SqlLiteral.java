package io.deltaberg.translate.values;

import io.deltaberg.delta.protocol.DeltaType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A constant as Spark writes it in SQL, such as {@code 42L}, {@code DATE '2024-01-31'} or {@code
 * ARRAY(1, NULL)}. Spark folds a default to such a constant before it stores it in a schema.
 *
 * @param kind in upper case: NULL, BOOLEAN, NUMBER, STRING, the word before a typed string (DATE,
 *     X), or the name of a function (ARRAY, CAST)
 * @param text the value without its quotes or suffix; for a cast, the type
 */
record SqlLiteral(String kind, String text, List<SqlLiteral> arguments) {
  /**
   * @throws IllegalArgumentException if the text is not such a constant
   */
  static SqlLiteral parse(String sql) {
    Parser parser = new Parser(sql.strip());
    SqlLiteral literal = parser.literal(0);
    parser.expect(Parser.END);
    return literal;
  }

  private static final class Parser {
    static final Pattern END = token("\\z");
    static final Pattern NUMBER =
        token("([+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:E[+-]?\\d+)?)(BD|[YSLFD])?");
    static final Pattern QUOTE = token("['\"]");
    static final Pattern WORD = token("\\w+");
    static final Pattern COLLATION = token("COLLATE\\s+[\\w.`]+");
    static final Pattern OPEN = token("\\(");
    static final Pattern CLOSE = token("\\)");
    static final Pattern COMMA = token(",");
    static final Pattern AS = token("AS\\s");
    static final Pattern CODE =
        Pattern.compile("u(\\p{XDigit}{4})|U(\\p{XDigit}{8})|([01][0-7]{2})");

    private final String sql;
    private int at;

    Parser(String sql) {
      this.sql = sql;
    }

    private static Pattern token(String regex) {
      return Pattern.compile("(?i)\\s*+(" + regex + ")");
    }

    SqlLiteral literal(int depth) {
      if (depth > 2 * DeltaType.MAX_DEPTH) {
        throw malformed();
      }
      Matcher number = take(NUMBER);
      if (number != null) {
        SqlLiteral plain = new SqlLiteral("NUMBER", number.group(2), List.of());
        return "F".equalsIgnoreCase(number.group(3))
            ? new SqlLiteral("CAST", "FLOAT", List.of(plain))
            : plain;
      }
      Matcher word = take(WORD);
      String kind = word == null ? "STRING" : word.group(1).toUpperCase(Locale.ROOT);
      return switch (kind) {
        case "NULL" -> new SqlLiteral(kind, "", List.of());
        case "TRUE", "FALSE" -> new SqlLiteral("BOOLEAN", kind.toLowerCase(Locale.ROOT), List.of());
        case "CAST" -> cast(depth);
        case "ARRAY", "MAP", "NAMED_STRUCT" -> new SqlLiteral(kind, "", arguments(depth));
        case "STRING", "X", "DATE", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ" ->
            new SqlLiteral(kind, string(), List.of());
        default -> throw malformed();
      };
    }

    private SqlLiteral cast(int depth) {
      expect(OPEN);
      SqlLiteral value = literal(depth + 1);
      expect(AS);
      int start = at;
      for (int open = 1; open > 0; ) {
        char c = next();
        open += c == '(' ? 1 : c == ')' ? -1 : 0;
      }
      String type = sql.substring(start, at - 1).strip().toUpperCase(Locale.ROOT);
      return new SqlLiteral("CAST", type, List.of(value));
    }

    private List<SqlLiteral> arguments(int depth) {
      expect(OPEN);
      List<SqlLiteral> arguments = new ArrayList<>();
      while (take(CLOSE) == null) {
        if (!arguments.isEmpty()) {
          expect(COMMA);
        }
        arguments.add(literal(depth + 1));
      }
      return arguments;
    }

    private String string() {
      expect(QUOTE);
      char quote = sql.charAt(at - 1);
      StringBuilder text = new StringBuilder();
      for (char c = next(); c != quote; c = next()) {
        text.append(c == '\\' ? escaped() : String.valueOf(c));
      }
      take(COLLATION);
      return text.toString();
    }

    /** What the characters after a backslash stand for. */
    private String escaped() {
      Matcher code = take(CODE);
      if (code != null) {
        return Character.toString(
            code.group(3) != null
                ? Integer.parseInt(code.group(3), 8)
                : Integer.parseInt(code.group().substring(1), 16));
      }
      char c = next();
      int control = "0bnrtZ".indexOf(c);
      if (control >= 0) {
        return "\0\b\n\r\t\032".substring(control, control + 1);
      }
      // Spark keeps these two escaped, for the sake of LIKE patterns.
      return c == '%' || c == '_' ? "\\" + c : String.valueOf(c);
    }

    private char next() {
      if (at == sql.length()) {
        throw malformed();
      }
      return sql.charAt(at++);
    }

    private @Nullable Matcher take(Pattern token) {
      Matcher matcher = token.matcher(sql).region(at, sql.length());
      if (!matcher.lookingAt()) {
        return null;
      }
      at = matcher.end();
      return matcher;
    }

    void expect(Pattern token) {
      if (take(token) == null) {
        throw malformed();
      }
    }

    private IllegalArgumentException malformed() {
      return new IllegalArgumentException("Not a constant at character %d: %s".formatted(at, sql));
    }
  }
}
