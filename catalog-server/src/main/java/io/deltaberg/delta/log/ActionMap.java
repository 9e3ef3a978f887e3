package io.deltaberg.delta.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.AbstractIterator;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.deltaberg.delta.protocol.FileAction;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * File actions by key, in the order in which their keys arrived. It holds a million files in half
 * of the heap that a {@code LinkedHashMap} needs. References are only ever appended, which spares
 * the collector from following writes all over a large table.
 */
final class ActionMap extends AbstractMap<String, FileAction> {
  /** The seed keeps a log from choosing paths that all collide. */
  private static final HashFunction HASH =
      Hashing.murmur3_32_fixed(ThreadLocalRandom.current().nextInt());

  private static final int FIRST_SLOTS = 16;

  // A removed action leaves null in both lists, and keeps its slot until the next rebuild.
  private final List<@Nullable String> keys = new ArrayList<>();
  private final List<@Nullable FileAction> actions = new ArrayList<>();

  /** Each holds a key's hash and below it one more than its place in the lists, or else zero. */
  private long[] slots = new long[FIRST_SLOTS];

  private int size;

  @Override
  public int size() {
    return size;
  }

  @Override
  public @Nullable FileAction get(Object key) {
    int place = placeOf(key);
    return place < 0 ? null : actions.get(place);
  }

  @Override
  public boolean containsKey(Object key) {
    return placeOf(key) >= 0;
  }

  @Override
  @CanIgnoreReturnValue
  public @Nullable FileAction put(String key, FileAction action) {
    if (keys.size() >= slots.length / 4 * 3) {
      rebuild();
    }
    int hash = hash(key);
    int slot = slotOf(key, hash);
    if (slots[slot] != 0) {
      return actions.set(place(slots[slot]), action);
    }
    keys.add(key);
    actions.add(action);
    slots[slot] = (long) hash << Integer.SIZE | keys.size();
    size++;
    return null;
  }

  @Override
  @CanIgnoreReturnValue
  public @Nullable FileAction remove(Object key) {
    int place = placeOf(key);
    if (place < 0) {
      return null;
    }
    size--;
    keys.set(place, null);
    return actions.set(place, null);
  }

  /** Replaces each action, under the key that it has. */
  void update(UnaryOperator<FileAction> change) {
    actions.replaceAll(action -> action == null ? null : change.apply(action));
  }

  @Override
  public Set<Map.Entry<String, FileAction>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public Iterator<Map.Entry<String, FileAction>> iterator() {
        return new AbstractIterator<>() {
          private int next;

          @Override
          protected Map.@Nullable Entry<String, FileAction> computeNext() {
            while (next < keys.size()) {
              String key = keys.get(next);
              FileAction action = actions.get(next++);
              if (key != null && action != null) {
                return Map.entry(key, action);
              }
            }
            return endOfData();
          }
        };
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  private int placeOf(Object key) {
    return key instanceof String text ? place(slots[slotOf(text, hash(text))]) : -1;
  }

  /** The slot that has the key, or the empty one where it belongs. */
  private int slotOf(String key, int hash) {
    int slot = hash & (slots.length - 1);
    while (slots[slot] != 0
        && (slots[slot] >> Integer.SIZE != hash || !key.equals(keys.get(place(slots[slot]))))) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  /** Drops what was removed, and leaves room for at least half as many keys again. */
  private void rebuild() {
    int[] moved = new int[keys.size()];
    for (int place = 0, kept = 0; place < moved.length; place++) {
      moved[place] = keys.get(place) == null ? 0 : ++kept;
    }
    keys.removeIf(Objects::isNull);
    actions.removeIf(Objects::isNull);
    long[] old = slots;
    slots = new long[Math.max(FIRST_SLOTS, 4 * Integer.highestOneBit(size))];
    for (long entry : old) {
      if (entry != 0 && moved[place(entry)] != 0) {
        int slot = (int) (entry >> Integer.SIZE) & (slots.length - 1);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = entry >> Integer.SIZE << Integer.SIZE | moved[place(entry)];
      }
    }
  }

  private static int place(long slot) {
    return (int) slot - 1;
  }

  private static int hash(String key) {
    return HASH.hashBytes(key.getBytes(UTF_8)).asInt();
  }
}
