package io.deltaberg.publish.plan;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Picks the files whose footers are opened when nothing gives cause. */
final class Sampling {
  private static final int TABLE_SAMPLE = 64;
  private static final int COMMIT_SAMPLE = 2;

  private Sampling() {}

  /** Spread over the files' ages, and with one of each style of name, which tells writers apart. */
  static List<AddedFile> of(LogDiff change) {
    List<AddFile> files = new ArrayList<>(change.adds());
    int size =
        (int)
            Math.min(
                TABLE_SAMPLE,
                change.isComplete() ? TABLE_SAMPLE : (long) COMMIT_SAMPLE * change.commits());
    if (files.size() > size) {
      Map<Integer, AddFile> byStyle = new HashMap<>();
      for (AddFile file : files) {
        if (byStyle.size() < size) {
          byStyle.putIfAbsent(file.path().length() - file.path().lastIndexOf('/'), file);
        }
      }
      files.sort(Comparator.comparingLong(AddFile::modifiedMillis));
      List<AddFile> picked = new ArrayList<>(byStyle.values());
      for (long i = 0; i < size; i++) {
        picked.add(files.get((int) (i * (files.size() - 1) / (size - 1))));
      }
      files = picked;
    }
    return files.stream().map(file -> new AddedFile(file, change)).toList();
  }
}
