package io.deltaberg.delta.protocol;

/**
 * How the log writes a file's name. Delta's readers match a {@code remove} to an {@code add} by the
 * text of the path, so two actions that name one stored file are one logical file only if their
 * spellings are equal too.
 *
 * <p>A spelling also sums up many actions: it is the one that they share, or else {@link #MIXED}.
 *
 * @param text empty for a relative path that is escaped as {@link java.net.URI} does it; the scheme
 *     and authority for such a location outside the table; else {@code ?} and the action's own text
 */
public record Spelling(String text) {
  public static final Spelling USUAL = new Spelling("");
  public static final Spelling MIXED = new Spelling("?");

  /** This spelling, with one more peculiarity of its action. */
  public Spelling with(String peculiarity) {
    return new Spelling(MIXED.text + text + '\0' + peculiarity);
  }

  /** Whether one stored file may go by several names, so that its location does not identify it. */
  public boolean isMixed() {
    return text.startsWith(MIXED.text);
  }

  /** Relative paths and locations outside the table never name the same file, so they can meet. */
  public Spelling and(Spelling other) {
    if (isMixed() || other.isMixed()) {
      return MIXED;
    }
    if (other.equals(USUAL) || other.equals(this)) {
      return this;
    }
    return equals(USUAL) ? other : MIXED;
  }
}
