package io.deltaberg.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Files that one thread reads in quick succession. A disk keeps open the folder that they share, so
 * that it need not resolve and check the whole path of each.
 */
public final class OpenSequence implements AutoCloseable {
  private static final Set<OpenOption> READ_NO_LINK = Set.of(READ, NOFOLLOW_LINKS);

  private String prefix = "";
  private int filesInFolder;
  private @Nullable SecureDirectoryStream<Path> folder;

  /** Moves on to a file, and tells whether its folder has just become worth opening. */
  public boolean advanceTo(String location) {
    if (!location.startsWith(prefix) || location.indexOf('/', prefix.length()) >= 0) {
      close();
      prefix = location.substring(0, location.lastIndexOf('/') + 1);
      filesInFolder = 0;
    }
    return ++filesInFolder == 2;
  }

  /** Keeps the current file's folder open, on the systems where Java can read relative to one. */
  @SuppressWarnings("StreamResourceLeak") // It is closed with this, or at the next folder.
  public void openFolder(Path checked) throws IOException {
    if (Files.isDirectory(checked)) {
      DirectoryStream<Path> opened = Files.newDirectoryStream(checked);
      if (opened instanceof SecureDirectoryStream<Path> usable) {
        folder = usable;
      } else {
        opened.close();
      }
    }
  }

  /** Like {@link Storage#fill}, but empty unless the file is a regular one in the open folder. */
  public OptionalInt fill(String location, long offset, byte[] into) throws IOException {
    SecureDirectoryStream<Path> open = folder;
    if (open == null) {
      return OptionalInt.empty();
    }
    Path name = Path.of(location.substring(prefix.length()));
    // Opening a named pipe would wait for a writer for ever.
    BasicFileAttributes file =
        open.getFileAttributeView(name, BasicFileAttributeView.class, NOFOLLOW_LINKS)
            .readAttributes();
    if (!file.isRegularFile()) {
      return OptionalInt.empty();
    }
    // Knowing the size spares the call that would only find the file's end.
    ByteBuffer bytes =
        ByteBuffer.wrap(into, 0, (int) Math.max(0, Math.min(into.length, file.size() - offset)));
    try (FileChannel channel = (FileChannel) open.newByteChannel(name, READ_NO_LINK)) {
      for (int count = 0; bytes.hasRemaining() && count >= 0; ) {
        count = channel.read(bytes, offset + bytes.position());
      }
    }
    return OptionalInt.of(bytes.position());
  }

  @Override
  public void close() {
    try (SecureDirectoryStream<Path> open = folder) {
      folder = null;
    } catch (IOException e) {
      throw new StorageException("Cannot close " + prefix, e);
    }
  }
}
