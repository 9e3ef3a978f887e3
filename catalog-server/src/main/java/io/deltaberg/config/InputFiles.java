package io.deltaberg.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The files that one reading of the settings opens: the settings file, and those that hold secrets.
 * It keeps a digest of each. Contents are compared, and not times, so a change shows however it is
 * made: in place, by a rename, or by turning a symbolic link, as Kubernetes does.
 */
public final class InputFiles {
  private static final int MAX_BYTES = 64_000_000;
  private static final String UNREADABLE = "";

  private final Map<Path, String> digests = new HashMap<>();

  /** The digest of each file as it was read. */
  public Map<Path, String> asRead() {
    return Map.copyOf(digests);
  }

  /** The digest that each of those files has now. */
  public Map<Path, String> now() {
    Map<Path, String> now = new HashMap<>();
    for (Path file : digests.keySet()) {
      try {
        now.put(file, Files.isRegularFile(file) ? digest(bytes(file)) : UNREADABLE);
      } catch (SettingsException e) {
        now.put(file, UNREADABLE);
      }
    }
    return now;
  }

  byte[] read(Path file) {
    digests.put(file, UNREADABLE);
    byte[] bytes = bytes(file);
    digests.put(file, digest(bytes));
    return bytes;
  }

  /** A file's text, without the white space and byte order mark that editors put around it. */
  String secret(Path file) {
    // A pipe could be read only once, and might never end.
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      digests.put(file, UNREADABLE);
      throw new SettingsException(file.toString(), "not a regular file");
    }
    String text;
    try {
      text = UTF_8.newDecoder().decode(ByteBuffer.wrap(read(file))).toString();
    } catch (CharacterCodingException e) {
      throw new SettingsException(file.toString(), "not UTF-8 text");
    }
    String secret = text.replaceFirst("^\ufeff", "").strip();
    if (secret.isEmpty()) {
      throw new SettingsException(file.toString(), "the file is empty");
    }
    return secret;
  }

  private static byte[] bytes(Path file) {
    String name = file.toString();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new SettingsException(name, "the file has more than 16 million characters");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new SettingsException(name, "no such file");
    } catch (AccessDeniedException e) {
      throw new SettingsException(name, "permission denied");
    } catch (IOException e) {
      throw new SettingsException(name, "cannot be read: " + e.getMessage());
    }
  }

  private static String digest(byte[] bytes) {
    return Hashing.sha256().hashBytes(bytes).toString();
  }
}
