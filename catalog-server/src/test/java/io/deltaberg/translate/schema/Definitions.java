package io.deltaberg.translate.schema;

import io.deltaberg.delta.protocol.DeltaMetadata;
import io.deltaberg.delta.protocol.DeltaProtocol;
import io.deltaberg.delta.protocol.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Table definitions from a short notation, such as {@code id:long tags:[string] at:{x:float}
 * counts:<string,long>}. A field's metadata may follow its type: {@code c:long('comment':'n')}.
 */
public final class Definitions {
  private static final Pattern NAME = Pattern.compile(" *([^ :}]+):");
  private static final Pattern PRIMITIVE = Pattern.compile("decimal\\(\\d+,\\d+\\)|\\w+");
  private static final Pattern METADATA = Pattern.compile("\\(('.*?['}\\d])\\)(?=[ }]|$)");

  private String rest;

  private Definitions(String text) {
    rest = text;
  }

  /** Column mapping is by name if any field has a physical name. */
  public static TableDefinition of(String fields, String... partitionColumns) {
    return mapped(fields.contains("physicalName") ? "name" : "none", fields, partitionColumns);
  }

  public static TableDefinition mapped(String mode, String fields, String... partitionColumns) {
    String schema = new Definitions(fields).struct().replace('\'', '"').replace('`', '\'');
    return new TableDefinition(
        new DeltaMetadata(
            "t", "", schema, List.of(partitionColumns), Map.of("delta.columnMapping.mode", mode)),
        new DeltaProtocol(2, List.of(), List.of()));
  }

  /** The history of a table that has not been published. */
  public static SchemaHistory history(TableDefinition... definitions) {
    return new SchemaHistory(
        "t", List.of(definitions), new ColumnIds(null, List.of()), List.of(), List.of());
  }

  private String struct() {
    StringBuilder fields = new StringBuilder();
    for (String name = take(NAME); !name.isEmpty(); name = take(NAME)) {
      fields.append(fields.isEmpty() ? "" : ",");
      fields.append(
          "{'name':'%s','type':%s,'metadata':{%s}}".formatted(name, type(), take(METADATA)));
    }
    return "{'type':'struct','fields':[%s]}".formatted(fields);
  }

  private String type() {
    return switch (rest.charAt(0)) {
      case '[' -> skip() + "{'type':'array','elementType':" + type() + skip() + "}";
      case '<' ->
          skip()
              + "{'type':'map','keyType':"
              + type()
              + skip()
              + ",'valueType':"
              + type()
              + skip()
              + "}";
      case '{' -> skip() + struct() + skip();
      default -> "'" + take(PRIMITIVE) + "'";
    };
  }

  /** Passes over one bracket or comma. */
  private String skip() {
    rest = rest.substring(1);
    return "";
  }

  private String take(Pattern pattern) {
    Matcher matcher = pattern.matcher(rest);
    if (!matcher.lookingAt()) {
      return "";
    }
    rest = rest.substring(matcher.end());
    return matcher.group(matcher.groupCount());
  }
}
