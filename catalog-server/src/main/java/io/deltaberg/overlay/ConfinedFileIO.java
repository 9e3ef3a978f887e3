package io.deltaberg.overlay;

import io.deltaberg.concurrent.Parallel;
import io.deltaberg.delta.commits.LogFolder;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.MissingFileException;
import io.deltaberg.storage.StorageException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The metadata files of one request. It reaches only the folders that it has been allowed, and it
 * holds back writes and deletions, so that a refused request leaves storage as it was.
 */
final class ConfinedFileIO implements FileIO {
  private static final Logger LOG = LoggerFactory.getLogger(ConfinedFileIO.class);
  private static final int MAX_FILE_BYTES = 128 << 20;

  private final OverlayFolder overlay;
  private final List<String> folders = new ArrayList<>();
  private final Map<String, byte[]> contents = new HashMap<>();
  private final List<String> writes = new ArrayList<>();
  private final List<String> deletions = new ArrayList<>();

  private Consumer<String> writeCheck = file -> {};

  ConfinedFileIO(OverlayFolder overlay) {
    this.overlay = overlay;
  }

  /** Confines what follows to these folders, or single files. */
  synchronized void confineTo(List<String> allowed) {
    folders.clear();
    folders.addAll(allowed);
  }

  /** Sets what is called with each file just written, and may throw to refuse it. */
  synchronized void checkWritesWith(Consumer<String> check) {
    writeCheck = check;
  }

  private Optional<String> reachable(String location) {
    return folders.stream()
        .flatMap(folder -> OverlayFolder.within(folder, location).stream())
        .filter(file -> OverlayFolder.within(overlay.root(), file).isPresent())
        .filter(file -> !LogFolder.holds(file) && !overlay.isDiverted(file))
        .findFirst();
  }

  @Override
  public synchronized InputFile newInputFile(String location) {
    String file = reachable(location).orElseThrow(() -> notFound(location));
    try {
      return new InMemoryInputFile(location, contents.computeIfAbsent(file, this::read));
    } catch (MissingFileException e) {
      throw notFound(location);
    }
  }

  private byte[] read(String file) {
    byte[] bytes = overlay.storage().read(file, 0, MAX_FILE_BYTES + 1);
    if (bytes.length > MAX_FILE_BYTES) {
      throw new IllegalArgumentException(
          "%s is larger than %d MiB".formatted(file, MAX_FILE_BYTES >> 20));
    }
    return bytes;
  }

  private static NotFoundException notFound(String location) {
    return new NotFoundException("Failed to open input stream for file: %s", location);
  }

  @Override
  public synchronized OutputFile newOutputFile(String location) {
    String file =
        reachable(location)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "Cannot write %s: it is outside the table's own folder"
                            .formatted(location)));
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        return new Buffer(file);
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return create();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }

  /** Metadata can name any file as its predecessor; one that is out of reach stays. */
  @Override
  public synchronized void deleteFile(String location) {
    reachable(location).ifPresent(deletions::add);
  }

  /** Stores the new files, which must happen before the database refers to them. */
  synchronized void storeWrites() {
    contents.forEach(
        (file, bytes) -> {
          if (writes.contains(file)) {
            overlay.storage().put(file, Content.of(bytes));
          }
        });
  }

  /** Deletes files, once the database no longer refers to them. The change itself stands. */
  synchronized void applyDeletions() {
    if (deletions.isEmpty()) {
      return;
    }
    try {
      new Parallel().forEach(List.copyOf(deletions), Parallel.CALLS, overlay.storage()::delete);
    } catch (StorageException e) {
      LOG.warn("Files that nothing refers to remain in {}: {}", folders, e.getMessage());
    }
  }

  private synchronized void written(String file, byte[] bytes) {
    contents.put(file, bytes);
    writeCheck.accept(file);
    writes.add(file);
  }

  private final class Buffer extends PositionOutputStream {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final String file;

    Buffer(String file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return bytes.size();
    }

    @Override
    public void write(int value) {
      bytes.write(value);
    }

    @Override
    public void write(byte[] values, int offset, int length) {
      bytes.write(values, offset, length);
    }

    @Override
    public void close() {
      if (bytes.size() > MAX_FILE_BYTES) {
        // Once stored, it could not be read again, not even to make it smaller.
        throw new IllegalArgumentException(
            "The metadata would be larger than %d MiB. Expire snapshots, or remove properties"
                .formatted(MAX_FILE_BYTES >> 20));
      }
      written(file, bytes.toByteArray());
    }
  }
}
