package io.deltaberg.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.deltaberg.auth.vending.TableCredential;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Files and folders on top of one {@link Bucket}'s flat keys: all that the clouds share. */
public final class ObjectStorage implements Storage {
  private static final int MAX_KEY_BYTES = 1024;
  private static final int PART_UNIT = 8 << 20;
  private static final int MAX_PARTS = 10_000;

  /** Some stores, proxies and HTTP clients resolve these, and would reach another key. */
  private static final Pattern UNSAFE_KEY =
      Pattern.compile("(^|[/\\\\])\\.\\.?([/\\\\]|$)|^/|//|\\p{Cntrl}");

  private final String root;
  private final Bucket bucket;
  private final CallDeadline deadline;

  /**
   * @param root the bucket's canonical location
   * @param deadline the longest that a call may take, before the time for the bytes that it moves
   */
  public ObjectStorage(String root, Bucket bucket, Duration deadline) {
    this(root, bucket, new CallDeadline(deadline));
  }

  private ObjectStorage(String root, Bucket bucket, CallDeadline deadline) {
    this.root = root;
    this.bucket = bucket;
    this.deadline = deadline;
  }

  @Override
  public Storage readingWith(String folder, TableCredential credential) {
    return new ObjectStorage(root, bucket.readingWith(credential), deadline);
  }

  @Override
  public Optional<FileInfo> stat(String location) {
    return fileKey(location)
        .flatMap(key -> attempt("read", location, () -> bucket.head(key)))
        .map(this::describe);
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    if (length == 0) {
      // HTTP has no empty range.
      if (stat(location).isEmpty()) {
        throw new MissingFileException(location);
      }
      return InputStream.nullInputStream();
    }
    ResumingStream stream =
        new ResumingStream(
            new Bucket.Range(offset, length), range -> get(location, range), deadline);
    return new Download(stream, stream.length(), stream::abort, e -> failure("read", location, e));
  }

  private Bucket.Body get(String location, Bucket.Range range) {
    String key = fileKey(location).orElseThrow(() -> new MissingFileException(location));
    long bytes =
        Math.min(bucket.bytesFetchedAhead(), range.isOpenEnded() ? Long.MAX_VALUE : range.length());
    Optional<Bucket.Body> body;
    try {
      body =
          deadline.run(
              bytes, () -> bucket.get(key, range), late -> late.ifPresent(Bucket.Body::discard));
    } catch (IOException | RuntimeException e) {
      throw failure("read", location, e);
    }
    return body.orElseThrow(() -> new MissingFileException(location));
  }

  @Override
  public Listing list(String folder, @Nullable String startAfter) {
    List<FileInfo> files = new ArrayList<>();
    Set<String> folders = new TreeSet<>();
    String after = startAfter == null ? "" : startAfter;
    prefix(folder)
        .ifPresent(
            prefix ->
                eachPage(
                    folder,
                    new Bucket.Query(prefix, Bucket.Depth.CHILDREN, prefix + after, 1000),
                    page -> {
                      files(page).filter(f -> f.name().compareTo(after) > 0).forEach(files::add);
                      page.prefixes().stream()
                          .map(key -> key.substring(prefix.length(), key.length() - 1))
                          .filter(name -> name.compareTo(after) > 0)
                          .forEach(folders::add);
                      return true;
                    }));
    files.sort(Comparator.comparing(FileInfo::location));
    return new Listing(files, List.copyOf(folders));
  }

  @Override
  public boolean isFolder(String folder) {
    Optional<String> prefix = prefix(folder);
    if (prefix.isEmpty()) {
      return false;
    }
    // A page can be empty and still have a successor, as after many deletes in a versioned bucket.
    Bucket.Query query = new Bucket.Query(prefix.get(), Bucket.Depth.CHILDREN, prefix.get(), 1);
    boolean allEmpty =
        eachPage(folder, query, page -> page.objects().isEmpty() && page.prefixes().isEmpty());
    return !allEmpty || prefix.get().isEmpty();
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    prefix(folder)
        .ifPresent(
            prefix ->
                eachPage(
                    folder,
                    new Bucket.Query(prefix, Bucket.Depth.ALL, prefix, 1000),
                    page -> {
                      files(page).forEach(visitor);
                      return true;
                    }));
  }

  /** Visits pages while the visitor returns true, and says whether it always did. */
  private boolean eachPage(String folder, Bucket.Query query, Predicate<Bucket.Page> visitor) {
    String token = null;
    do {
      String current = token;
      Bucket.Page page = attempt("list", folder, () -> bucket.list(query, current));
      if (!visitor.test(page)) {
        return false;
      }
      token = page.nextToken();
      if (current != null && current.equals(token)) {
        throw failure("list", folder, new ForeignReplyException("repeats a page"));
      }
    } while (token != null && !token.isEmpty());
    return true;
  }

  /** Consoles and Hadoop mark folders with empty objects whose keys end in a slash. */
  private Stream<FileInfo> files(Bucket.Page page) {
    return page.objects().stream().filter(entry -> !entry.key().endsWith("/")).map(this::describe);
  }

  @Override
  public boolean create(String location, Content content) {
    return write(location, content, WriteMode.CREATE);
  }

  @Override
  public void put(String location, Content content) {
    write(location, content, WriteMode.REPLACE);
  }

  private boolean write(String location, Content content, WriteMode mode) {
    String key =
        fileKey(location)
            .orElseThrow(
                () ->
                    new StorageException(
                        "Cannot write %s: the store allows no such name".formatted(location),
                        null));
    for (int attempt = 1; ; attempt++) {
      try {
        return upload(location, key, content, mode);
      } catch (StorageException e) {
        if (attempt == Bucket.ATTEMPTS || !overlappedAnotherWrite(e)) {
          throw e;
        }
      }
    }
  }

  /** S3 then asks for the whole upload again: repeating only its last call cannot succeed. */
  private boolean overlappedAnotherWrite(StorageException failure) {
    return failure.getCause() instanceof Exception cause
        && bucket
            .refusal(cause)
            .filter(r -> r.code().equals("ConditionalRequestConflict"))
            .isPresent();
  }

  private boolean upload(String location, String key, Content content, WriteMode mode) {
    long length = content.length();
    try (ContentStream in = new ContentStream(location, content)) {
      if (length <= PART_UNIT) {
        byte[] bytes = in.next(PART_UNIT);
        return attempt("write", location, length, () -> bucket.put(key, bytes, mode));
      }
      int partSize = Math.toIntExact(PART_UNIT * (1 + length / ((long) PART_UNIT * MAX_PARTS)));
      return attempt(
          "write", location, length, () -> bucket.putInParts(key, in, length, partSize, mode));
    }
  }

  @Override
  public void delete(String location) {
    fileKey(location)
        .ifPresent(
            key ->
                attempt(
                    "delete",
                    location,
                    () -> {
                      bucket.delete(key);
                      return true;
                    }));
  }

  @Override
  public void close() {
    deadline.close();
    bucket.close();
  }

  private FileInfo describe(Bucket.Entry entry) {
    return new FileInfo(
        root + "/" + entry.key(), entry.size(), entry.modifiedMillis(), entry.tag());
  }

  /** The key for a location, unless no object can have it. */
  private Optional<String> fileKey(String location) {
    return Locations.isInside(location, root) && !location.endsWith("/")
        ? allowed(location.substring(root.length() + 1))
        : Optional.empty();
  }

  private Optional<String> prefix(String folder) {
    return folder.equals(root) ? Optional.of("") : fileKey(folder).flatMap(k -> allowed(k + "/"));
  }

  private Optional<String> allowed(String key) {
    boolean allowed =
        key.getBytes(UTF_8).length <= MAX_KEY_BYTES
            && !UNSAFE_KEY.matcher(key).find()
            && bucket.allows(key);
    return allowed ? Optional.of(key) : Optional.empty();
  }

  private <T> T attempt(String action, String location, Callable<T> call) {
    return attempt(action, location, 0, call);
  }

  private <T> T attempt(String action, String location, long bytes, Callable<T> call) {
    try {
      return deadline.run(bytes, call, late -> {});
    } catch (IOException | RuntimeException e) {
      throw failure(action, location, e);
    }
  }

  /** Leaves out the text of a store's reply, which may quote the signed request. */
  private StorageException failure(String action, String location, Exception cause) {
    if (cause instanceof StorageException described) {
      return described;
    }
    Optional<Bucket.Refusal> refusal = bucket.refusal(cause);
    String reason =
        refusal
            .map(r -> "the store answered %d %s".formatted(r.status(), r.code()).strip())
            .orElseGet(() -> firstLineOfRootCause(cause));
    String message = "Cannot %s %s: %s".formatted(action, location, reason);
    return refusal.filter(r -> r.status() == 401 || r.status() == 403).isPresent()
        ? new StorageDeniedException(message, cause)
        : new StorageException(message, cause);
  }

  private static String firstLineOfRootCause(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    String message = root.getMessage() == null ? "" : root.getMessage();
    String line = message.lines().findFirst().orElse(root.getClass().getSimpleName());
    return line.length() > 200 ? line.substring(0, 200) + "..." : line;
  }
}
