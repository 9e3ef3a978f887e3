package io.deltaberg.delta.protocol;

import static java.util.Objects.requireNonNull;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.storage.Storage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Files whose deletion vectors lie close together in one file, so that one call fetches them all.
 */
public final class DeletionVectorBatch {
  /** Small enough that the batches of one large file keep many threads busy. */
  private static final int MAX_VECTORS = 32;

  private static final int MAX_BYTES = 256 << 10;

  private final List<AddFile> files = new ArrayList<>();
  private final DeletionVector first;
  private long end;
  private byte @Nullable [] bytes;

  private DeletionVectorBatch(DeletionVector first) {
    this.first = first;
  }

  /**
   * Visits files that all have a vector, side by side, each with a supplier of its deleted row
   * positions in ascending order.
   */
  public static void readAll(
      Storage storage,
      Parallel parallel,
      List<AddFile> files,
      BiConsumer<AddFile, Supplier<long[]>> visitor) {
    parallel.forEach(of(files), Parallel.CALLS, batch -> batch.forEach(storage, visitor));
  }

  static List<DeletionVectorBatch> of(List<AddFile> files) {
    List<AddFile> inOrder = new ArrayList<>(files);
    inOrder.sort(
        Comparator.comparing(
            DeletionVectorBatch::vector,
            Comparator.comparing(DeletionVector::source).thenComparingInt(DeletionVector::offset)));
    List<DeletionVectorBatch> batches = new ArrayList<>();
    for (AddFile file : inOrder) {
      if (batches.isEmpty() || !batches.get(batches.size() - 1).reaches(vector(file))) {
        batches.add(new DeletionVectorBatch(vector(file)));
      }
      DeletionVectorBatch batch = batches.get(batches.size() - 1);
      batch.files.add(file);
      batch.end = Math.max(batch.end, vector(file).end());
    }
    return batches;
  }

  private static DeletionVector vector(AddFile file) {
    return requireNonNull(file.deletionVector());
  }

  private boolean reaches(DeletionVector next) {
    return files.size() < MAX_VECTORS
        && first.offset() >= 0
        && next.source().equals(first.source())
        && next.end() - first.offset() <= MAX_BYTES;
  }

  private void forEach(Storage storage, BiConsumer<AddFile, Supplier<long[]>> visitor) {
    for (AddFile file : files) {
      DeletionVector vector = vector(file);
      visitor.accept(file, () -> vector.positions(() -> frame(storage, vector)));
    }
    bytes = null;
  }

  private ByteBuffer frame(Storage storage, DeletionVector vector) {
    if (bytes == null) {
      bytes = storage.read(first.source(), first.offset(), end - first.offset());
    }
    int from = Math.min(bytes.length, vector.offset() - first.offset());
    int to = (int) Math.min(bytes.length, vector.end() - first.offset());
    return ByteBuffer.wrap(bytes, from, to - from);
  }
}
