package io.deltaberg.storage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A storage that hands each call to another one, which it may choose, guard or watch. */
public abstract class ForwardingStorage implements Storage {
  /** The methods of {@link Storage} that reach a store. */
  public enum Method {
    STAT,
    OPEN,
    LIST,
    IS_FOLDER,
    WALK,
    CREATE,
    PUT,
    DELETE;

    public boolean stores() {
      return this == CREATE || this == PUT;
    }
  }

  /** Makes a call on the storage that should get it. */
  @CanIgnoreReturnValue
  protected abstract <T> T forward(Method method, String location, Function<Storage, T> call);

  @Override
  public Optional<FileInfo> stat(String location) {
    return forward(Method.STAT, location, storage -> storage.stat(location));
  }

  @Override
  public InputStream open(String location, long offset, long length) {
    return forward(Method.OPEN, location, storage -> storage.open(location, offset, length));
  }

  @Override
  public int fill(String location, long offset, byte[] into, OpenSequence sequence) {
    return forward(
        Method.OPEN, location, storage -> storage.fill(location, offset, into, sequence));
  }

  @Override
  public Listing list(String folder, @Nullable String startAfter) {
    return forward(Method.LIST, folder, storage -> storage.list(folder, startAfter));
  }

  @Override
  public boolean isFolder(String folder) {
    return forward(Method.IS_FOLDER, folder, storage -> storage.isFolder(folder));
  }

  @Override
  public void walk(String folder, Consumer<FileInfo> visitor) {
    run(Method.WALK, folder, storage -> storage.walk(folder, visitor));
  }

  @Override
  public boolean create(String location, Content content) {
    return forward(Method.CREATE, location, storage -> storage.create(location, content));
  }

  @Override
  public void put(String location, Content content) {
    run(Method.PUT, location, storage -> storage.put(location, content));
  }

  @Override
  public void delete(String location) {
    run(Method.DELETE, location, storage -> storage.delete(location));
  }

  /** A call with no result gives true, as a create that stored its file does. */
  private void run(Method method, String location, Consumer<Storage> call) {
    forward(
        method,
        location,
        storage -> {
          call.accept(storage);
          return true;
        });
  }
}
