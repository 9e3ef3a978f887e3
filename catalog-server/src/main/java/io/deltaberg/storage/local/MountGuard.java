package io.deltaberg.storage.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.deltaberg.storage.StorageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a disk that is absent from a folder whose tables were dropped. Thread-safe.
 *
 * <p>Both look empty, but dropping leaves the same folder, while unmounting uncovers another one.
 * So this notes the device and inode of folders that are in use. Nothing on an absent disk can be
 * read, which is why the notes are kept in the user's state folder. If they cannot be written
 * there, they last until the process ends. {@code docs/storage.md} gives the whole rule.
 */
public final class MountGuard {
  private static final Logger LOG = LoggerFactory.getLogger(MountGuard.class);
  private static final Pattern NOTE = Pattern.compile("(-?\\d{1,19}) (-?\\d{1,19}) (\\w+) ");

  private final Path notesFolder;
  private final Map<Path, Optional<Note>> notes = new ConcurrentHashMap<>();

  private record Identity(long device, long inode) {}

  /**
   * @param firstHand whether this process has seen the folder itself
   */
  private record Note(Identity identity, boolean mountPoint, boolean firstHand) {}

  /** For the folders that hold tables or our files. */
  public MountGuard() {
    this("folders");
  }

  /** Guards with the same subject share their notes across restarts. */
  public MountGuard(String subject) {
    String home = requireNonNullElse(System.getenv("XDG_STATE_HOME"), "");
    notesFolder =
        Path.of(home.startsWith("/") ? home : System.getProperty("user.home") + "/.local/state")
            .resolve("deltaberg")
            .resolve(subject);
  }

  /** Notes a folder and those above it, as far as they hold other folders and are not in doubt. */
  public void note(Path folder) {
    note(folder, MountGuard::holdsFolders);
  }

  /** Notes the folders above a file that has been found where it belongs. */
  public void noteFolderOf(Path file) {
    note(requireNonNull(file.getParent()), folder -> true);
  }

  private void note(Path folder, Predicate<Path> isInUse) {
    for (Path path = folder; path != null; path = path.getParent()) {
      Identity now = identityOf(path).orElse(null);
      if (now == null) {
        continue;
      }
      Note earlier = noteOn(path).orElse(null);
      boolean same = earlier != null && earlier.identity().equals(now);
      if (same && earlier != null && earlier.firstHand()) {
        return;
      }
      if (same || (isInUse.test(path) && (earlier == null || !isAbsent(path, earlier, now)))) {
        Note note = new Note(now, isMountPoint(path), true);
        notes.put(path, Optional.of(note));
        if (!same) {
          save(path, note);
        }
      }
    }
  }

  /**
   * Call this before taking it for true that a path is missing or empty, and before making it.
   *
   * @throws StorageException if the disk that held the path is absent
   */
  public void requirePresent(Path path) {
    for (Path folder = path; folder != null; folder = folder.getParent()) {
      Identity now = identityOf(folder).orElse(null);
      Note earlier = now == null ? null : noteOn(folder).orElse(null);
      if (now == null || earlier == null) {
        continue;
      }
      if (earlier.identity().equals(now)) {
        return;
      }
      if (isAbsent(folder, earlier, now)) {
        throw new StorageException(
            ("The disk of %s seems to be absent, because another folder is in its place. Mount the"
                    + " disk. If the folder is as it should be, delete %s and restart the server")
                .formatted(folder, fileOf(folder)),
            null);
      }
    }
  }

  /** Both of the above, in one system call if nothing has changed. Every warm load comes here. */
  void requireAndNote(Path folder) {
    Optional<Identity> seen = noteOn(folder).filter(Note::firstHand).map(Note::identity);
    if (seen.isEmpty() || !seen.equals(identityOf(folder))) {
      requirePresent(folder);
      note(folder);
    }
  }

  /** Whether a folder was ever noted, in this run or an earlier one. */
  public boolean knows(Path folder) {
    return noteOn(folder).isPresent();
  }

  /** Whether another file system than its parent's begins at a folder. */
  public static boolean isMountPoint(Path folder) {
    Optional<Long> device = identityOf(folder).map(Identity::device);
    return device.isPresent()
        && !device.equals(identityOf(folder.resolve("..")).map(Identity::device));
  }

  /** Judges a folder that is not the one that was noted. */
  private boolean isAbsent(Path folder, Note earlier, Identity now) {
    if (earlier.mountPoint() && !isMountPoint(folder)) {
      return true;
    }
    return !holdsFolders(folder) && (earlier.firstHand() || !wasMadeAnew(folder, earlier, now));
  }

  /** Between two runs, people delete a folder and make it again, and a tmpfs starts empty. */
  private boolean wasMadeAnew(Path folder, Note earlier, Identity now) {
    try {
      if (now.device() != earlier.identity().device()) {
        return isMountPoint(folder) && Files.getFileStore(folder).type().equals("tmpfs");
      }
      // A folder that is older than the note lay under a bind mount.
      return Files.getLastModifiedTime(folder).compareTo(Files.getLastModifiedTime(fileOf(folder)))
              >= 0
          && !anyEntry(
              folder.resolve(".."),
              moved -> identityOf(moved).equals(Optional.of(earlier.identity())));
    } catch (IOException e) {
      return false;
    }
  }

  /** Files do not count, because administrators leave markers in bare mount points. */
  private static boolean holdsFolders(Path folder) {
    return anyEntry(folder, Files::isDirectory);
  }

  private static boolean anyEntry(Path folder, Predicate<Path> test) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.anyMatch(test);
    } catch (IOException | UncheckedIOException unreadable) {
      return false;
    }
  }

  private static Optional<Identity> identityOf(Path folder) {
    try {
      Map<String, Object> found = Files.readAttributes(folder, "unix:dev,ino");
      return found.get("dev") instanceof Long device && found.get("ino") instanceof Long inode
          ? Optional.of(new Identity(device, inode))
          : Optional.empty();
    } catch (IOException | UnsupportedOperationException unknown) {
      return Optional.empty();
    }
  }

  private Optional<Note> noteOn(Path folder) {
    return notes.computeIfAbsent(folder, this::load);
  }

  private Optional<Note> load(Path folder) {
    try {
      Matcher text = NOTE.matcher(Files.readString(fileOf(folder)));
      if (!text.lookingAt()) {
        return Optional.empty();
      }
      Identity identity =
          new Identity(Long.parseLong(text.group(1)), Long.parseLong(text.group(2)));
      return Optional.of(new Note(identity, text.group(3).equals("mount"), false));
    } catch (IOException | NumberFormatException none) {
      return Optional.empty();
    }
  }

  private void save(Path folder, Note note) {
    Identity identity = note.identity();
    String kind = note.mountPoint() ? "mount" : "folder";
    try {
      Files.createDirectories(notesFolder);
      Files.writeString(
          fileOf(folder),
          identity.device() + " " + identity.inode() + " " + kind + " " + folder + "\n");
    } catch (IOException e) {
      LOG.debug("A restart will not know the disk of {}", folder, e);
    }
  }

  private Path fileOf(Path folder) {
    return notesFolder.resolve(
        UUID.nameUUIDFromBytes(folder.toString().getBytes(UTF_8)).toString());
  }
}
