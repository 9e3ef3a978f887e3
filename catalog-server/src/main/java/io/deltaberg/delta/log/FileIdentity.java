package io.deltaberg.delta.log;

import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.FileAction;
import io.deltaberg.delta.protocol.LogPaths;
import io.deltaberg.delta.protocol.RemoveFile;
import io.deltaberg.delta.protocol.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns changes to Delta's logical files, which go by the spelling of a path, into changes to
 * stored files, which is all that manifests know.
 */
final class FileIdentity {
  /** The adds that are live, by path; more than one only if Delta reads the file more than once. */
  private final Map<String, List<AddFile>> live = new HashMap<>();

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
   * For changes that begin with the whole table. A file that is live under several spellings is
   * listed once for each, and all but the first get a {@link LogPaths#repeat} path.
   */
  static List<LogDiff> resolve(List<LogDiff> changes) {
    Spelling shared = spelling(changes, Spelling.USUAL);
    return shared.isMixed() ? new FileIdentity().replay(changes) : rekey(changes, shared);
  }

  private List<LogDiff> replay(List<LogDiff> changes) {
    for (LogDiff change : changes) {
      change.replaceFiles(apply(change));
      change.spelling = Spelling.MIXED;
    }
    LogDiff last = changes.get(changes.size() - 1);
    last.spelling =
        live.values().stream()
            .flatMap(List::stream)
            .map(AddFile::spelling)
            .reduce(Spelling.USUAL, Spelling::and);
    return changes;
  }

  /** The effect of a change on stored files. A remove that matches no live name has none. */
  private Map<String, FileAction> apply(LogDiff change) {
    Map<String, List<AddFile>> before = new LinkedHashMap<>();
    for (FileAction action : change.files().values()) {
      before.computeIfAbsent(action.path(), this::entries);
      List<AddFile> names = live.computeIfAbsent(action.path(), absent -> new ArrayList<>(1));
      names.removeIf(each -> each.replayKey().equals(action.replayKey()));
      if (action instanceof AddFile add) {
        names.add(add);
      }
    }
    Map<String, FileAction> effect = new LinkedHashMap<>();
    before.forEach(
        (path, old) -> {
          for (AddFile file : old) {
            effect.put(
                file.key(), new RemoveFile(file.path(), file.deletionVector(), file.spelling()));
          }
          for (AddFile file : entries(path)) {
            if (old.contains(file)) {
              effect.remove(file.key());
            } else {
              effect.put(file.key(), file);
            }
          }
        });
    return effect;
  }

  /** The paths depend on what is live alone, so that a replay from any version gives the same. */
  private List<AddFile> entries(String path) {
    List<AddFile> names = live.getOrDefault(path, List.of());
    if (names.size() < 2) {
      return List.copyOf(names);
    }
    List<String> spellings =
        names.stream().map(file -> file.spelling().text()).distinct().sorted().toList();
    return names.stream()
        .map(
            file -> file.withPath(LogPaths.repeat(path, spellings.indexOf(file.spelling().text()))))
        .toList();
  }
}
