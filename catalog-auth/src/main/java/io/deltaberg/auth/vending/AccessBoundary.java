package io.deltaberg.auth.vending;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.TreeMap;

/** The credential access boundary that narrows a Google token to reading some folders. */
final class AccessBoundary {
  private AccessBoundary() {}

  static String toRead(List<Folder> folders) {
    ObjectNode options = JsonNodeFactory.instance.objectNode();
    ArrayNode rules = options.putObject("accessBoundary").putArray("accessBoundaryRules");
    folders.stream()
        .collect(
            groupingBy(
                Folder::authority, TreeMap::new, mapping(AccessBoundary::opens, joining(" || "))))
        .forEach(
            (bucket, condition) -> {
              ObjectNode rule = rules.addObject();
              rule.put(
                  "availableResource", "//storage.googleapis.com/projects/_/buckets/" + bucket);
              rule.putArray("availablePermissions").add("inRole:roles/storage.objectViewer");
              rule.putObject("availabilityCondition").put("expression", condition);
            });
    return options.toString();
  }

  /**
   * A read names the object. A listing names only the bucket, and has its prefix as an attribute.
   */
  private static String opens(Folder folder) {
    String objects =
        "projects/_/buckets/%s/objects/%s".formatted(folder.authority(), folder.prefix());
    return "resource.name.startsWith(%s)".formatted(literal(objects))
        + " || api.getAttribute('storage.googleapis.com/objectListPrefix', '').startsWith(%s)"
            .formatted(literal(folder.prefix()));
  }

  /** The text as a CEL string. */
  static String literal(String text) {
    StringBuilder quoted = new StringBuilder("'");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\'' || c == '"' || c == '\\') {
        quoted.append('\\').append(c);
      } else if (Character.isISOControl(c)) {
        quoted.append("\\x%02x".formatted((int) c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('\'').toString();
  }
}
