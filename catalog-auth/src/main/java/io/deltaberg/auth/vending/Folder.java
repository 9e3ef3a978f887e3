package io.deltaberg.auth.vending;

import java.util.Arrays;
import java.util.List;

/**
 * A folder that a credential opens.
 *
 * @param authority a bucket, or {@code container@host}
 * @param prefix empty for a whole bucket; otherwise it ends in a slash, or t1 would open t10
 */
record Folder(String scheme, String authority, String prefix) {
  /** The folders that a table's readers need, leaving out one that lies inside the other. */
  static List<Folder> of(String tableLocation, String metadataFolder) {
    Folder table = parse(tableLocation);
    Folder metadata = parse(metadataFolder);
    return metadata.url().startsWith(table.url()) ? List.of(table) : List.of(table, metadata);
  }

  /** The longest start that all locations in the folders share, cut at a folder's name. */
  static String commonPrefix(List<Folder> folders) {
    Folder first = folders.get(0);
    String common = first.url();
    while (!allStartWith(folders, common)) {
      common = common.substring(0, common.lastIndexOf('/', common.length() - 2) + 1);
    }
    // Clients match it against the table's location, which has no trailing slash.
    return common.endsWith("://") ? common : common.substring(0, common.length() - 1);
  }

  private static boolean allStartWith(List<Folder> folders, String start) {
    return folders.stream().allMatch(folder -> folder.url().startsWith(start));
  }

  static Folder parse(String location) {
    String[] parts = location.split("/", -1);
    boolean canonical =
        parts.length >= 3
            && parts[0].endsWith(":")
            && parts[1].isEmpty()
            && parts[2].matches("[a-zA-Z0-9$][a-zA-Z0-9._@-]*")
            && Arrays.stream(parts).skip(3).noneMatch(name -> name.matches("\\.{0,2}"));
    if (!canonical) {
      throw VendingException.of(location, "that is not a plain folder in a bucket", null);
    }
    String start = parts[0] + "//" + parts[2] + "/";
    return new Folder(parts[0], parts[2], (location + "/").substring(start.length()));
  }

  private String url() {
    return scheme + "//" + authority + "/" + prefix;
  }
}
