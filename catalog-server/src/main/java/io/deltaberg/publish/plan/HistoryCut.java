package io.deltaberg.publish.plan;

/**
 * Why history cannot start before a version.
 *
 * @param version -1 if it may start anywhere
 */
public record HistoryCut(long version, String reason) {
  public static final HistoryCut NONE = new HistoryCut(-1, "");

  /** The cut that leaves less history. */
  public HistoryCut orLater(HistoryCut other) {
    return other.version > version ? other : this;
  }
}
