package io.deltaberg.concurrent;

/** A job needs more heap than it could get even if it ran alone. */
public final class NotEnoughHeapException extends RuntimeException {
  private final long heapNeeded;

  NotEnoughHeapException(long heapNeeded) {
    super("A heap of %d bytes is needed".formatted(heapNeeded));
    this.heapNeeded = heapNeeded;
  }

  /** The size of the whole heap in which the job would fit, in bytes. */
  public long heapNeeded() {
    return heapNeeded;
  }
}
