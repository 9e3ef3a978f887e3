package io.deltaberg.publish.plan;

import io.deltaberg.delta.log.LogDiff;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.publish.facts.StoredFacts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Every addition in a run of changes, numbered in order and indexed by path. A path may be added
 * many times, and the number of its last addition stands for the file. It takes 20 bytes for each,
 * where a hash map would take three times that.
 */
final class AddedFiles {
  private final List<AddFile> files = new ArrayList<>();
  private final List<LogDiff> changes = new ArrayList<>();

  /** Sorted. Each has the upper half of a path's hash, and below it an addition's number. */
  private final long[] byHash;

  /** The number of the addition of the same path before this one, or -1. */
  private final int[] earlier;

  private final BitSet superseded = new BitSet();

  AddedFiles(List<LogDiff> all) {
    for (LogDiff change : all) {
      List<AddFile> adds = change.adds();
      files.addAll(adds);
      changes.addAll(Collections.nCopies(adds.size(), change));
    }
    byHash = new long[files.size()];
    Arrays.setAll(byHash, i -> key(StoredFacts.hashOf(files.get(i).path()), i));
    Arrays.sort(byHash);
    earlier = new int[files.size()];
    for (int place = 0; place < byHash.length; place++) {
      int number = (int) byHash[place];
      earlier[number] =
          searchDown(
              place - 1, byHash[place], other -> file(other).path().equals(file(number).path()));
      if (earlier[number] >= 0) {
        superseded.set(earlier[number]);
      }
    }
  }

  int size() {
    return files.size();
  }

  AddFile file(int number) {
    return files.get(number);
  }

  /** The last addition of each path, in order. */
  IntStream distinct() {
    return IntStream.range(0, size()).filter(number -> !superseded.get(number));
  }

  /** This addition, and then the earlier ones of its path. */
  List<AddedFile> additions(int last) {
    List<AddedFile> additions = new ArrayList<>(1);
    for (int number = last; number >= 0; number = earlier[number]) {
      additions.add(new AddedFile(files.get(number), changes.get(number)));
    }
    return additions;
  }

  /** The last addition of a path, or -1. */
  int find(String path) {
    return find(StoredFacts.hashOf(path), number -> file(number).path().equals(path));
  }

  /**
   * Among the last additions of the paths that may have this hash, one that passes a test; or -1.
   */
  int find(long pathHash, IntPredicate test) {
    int after = -Arrays.binarySearch(byHash, key(pathHash, Integer.MAX_VALUE)) - 1;
    return searchDown(after - 1, pathHash, number -> !superseded.get(number) && test.test(number));
  }

  private int searchDown(int from, long hash, IntPredicate test) {
    for (int place = from; place >= 0 && byHash[place] >> 32 == hash >> 32; place--) {
      if (test.test((int) byHash[place])) {
        return (int) byHash[place];
      }
    }
    return -1;
  }

  private static long key(long pathHash, int number) {
    return (pathHash >> 32 << 32) | number;
  }
}
