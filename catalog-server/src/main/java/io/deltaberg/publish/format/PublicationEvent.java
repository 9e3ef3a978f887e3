package io.deltaberg.publish.format;

import com.google.common.base.Ascii;

/**
 * Something that a table's readers may have noticed, kept so that an operator can learn why.
 *
 * @param deltaVersion the version that was published with it
 */
public record PublicationEvent(long timeMillis, long deltaVersion, Kind kind, String reason) {
  /** Events travel in every reply to a load, so they are short. */
  private static final int MAX_REASON_LENGTH = 300;

  public PublicationEvent {
    reason = Ascii.truncate(reason, MAX_REASON_LENGTH, "...");
  }

  public enum Kind {
    REBUILD("rebuild"),
    HISTORY_CUT("history cut"),
    NEW_TABLE("new table");

    private final String text;

    Kind(String text) {
      this.text = text;
    }

    /** As it is stored and shown. */
    public String text() {
      return text;
    }
  }
}
