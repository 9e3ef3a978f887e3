package io.deltaberg.publish;

/** A version turns out not to follow from the one before it, so history must start no earlier. */
final class HistoryBreak extends RuntimeException {
  final long version;

  /** Whether it cannot be reached by changing earlier manifests either. */
  final boolean rebuild;

  HistoryBreak(long version, boolean rebuild) {
    super("History must start at version " + version, null, false, false);
    this.version = version;
    this.rebuild = rebuild;
  }
}
