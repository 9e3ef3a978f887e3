package io.deltaberg.delta.log;

import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns changes to Delta's logical files, which go by the spelling of a path, into changes to
 * stored files, which is all that manifests know.
 */
final class FileIdentity {
  /** The adds that are live, by {@link FileAction#key()}; more than one only for a duplicate. */
  private final Map<String, List<AddFile>> live = new HashMap<>();

  private final Set<String> duplicates = new HashSet<>();

  private FileIdentity() {}

  /** What the changes, and the files that were live before them, have in common. */
  static Spelling spelling(List<LogDiff> changes, Spelling before) {
    return changes.stream().map(LogDiff::spelling).reduce(before, Spelling::and);
  }

  /** For changes whose spelling is not mixed, so that each stored file has one name. */
  static List<LogDiff> rekey(List<LogDiff> changes, Spelling shared) {
    for (LogDiff change : changes) {
      if (!change.spelling.equals(Spelling.USUAL)) {
        Map<String, FileAction> files = new LinkedHashMap<>();
        change.files().values().forEach(action -> files.put(action.key(), action));
        change.replaceFiles(files);
      }
      change.spelling = shared;
    }
    return changes;
  }

  /**
   * For changes that begin with the whole table. A version in which a file is live under two names
   * cannot be served, so it becomes part of the next. If it is the last, it lists the file twice.
   */
  static List<LogDiff> resolve(List<LogDiff> changes) {
    Spelling shared = spelling(changes, Spelling.USUAL);
    return shared.isMixed() ? new FileIdentity().replay(changes) : rekey(changes, shared);
  }

  private List<LogDiff> replay(List<LogDiff> changes) {
    List<LogDiff> resolved = new ArrayList<>();
    LogDiff pending = null;
    for (LogDiff change : changes) {
      change.replaceFiles(apply(change));
      change.spelling = Spelling.MIXED;
      if (pending == null) {
        pending = change;
        resolved.add(change);
      } else {
        pending.absorb(change);
      }
      pending = duplicates.isEmpty() ? null : pending;
    }
    LogDiff last = resolved.get(resolved.size() - 1);
    Map<String, FileAction> files = new LinkedHashMap<>(last.files());
    for (String key : duplicates) {
      files.put(key + "\0\0", names(key).get(0));
    }
    last.replaceFiles(files);
    last.spelling =
        live.values().stream()
            .flatMap(List::stream)
            .map(AddFile::spelling)
            .reduce(Spelling.USUAL, Spelling::and);
    return resolved;
  }

  /** The effect of a change on stored files. A remove that matches no live name has none. */
  private Map<String, FileAction> apply(LogDiff change) {
    Map<String, FileAction> effect = new LinkedHashMap<>();
    for (FileAction action : change.files().values()) {
      String key = action.key();
      List<AddFile> names = names(key);
      boolean wasLive = names.removeIf(each -> each.spelling().equals(action.spelling()));
      if (action instanceof AddFile add) {
        names.add(add);
      } else if (!wasLive) {
        continue;
      }
      effect.put(key, names.isEmpty() ? action : names.get(names.size() - 1));
      if (names.size() > 1) {
        duplicates.add(key);
      } else {
        duplicates.remove(key);
      }
    }
    return effect;
  }

  private List<AddFile> names(String key) {
    return live.computeIfAbsent(key, absent -> new ArrayList<>(1));
  }
}
