package io.deltaberg.storage;

import java.io.IOException;

/** A reply that the store would not give, such as the error page of a gateway in front of it. */
public final class ForeignReplyException extends IOException {
  /**
   * @param flaw completes "the reply ..."
   */
  public ForeignReplyException(String flaw) {
    super("the reply %s, so it may come from a proxy or gateway and not the store".formatted(flaw));
  }

  /** Throws unless a reply is as the store's always are. */
  public static void check(boolean genuine, String flaw) throws ForeignReplyException {
    if (!genuine) {
      throw new ForeignReplyException(flaw);
    }
  }

  /** Whether a reply of this status says something about a file. Others are failures anyway. */
  public static boolean isBelieved(int status) {
    return status / 100 == 2 || status == 404 || status == 409 || status == 412 || status == 416;
  }
}
