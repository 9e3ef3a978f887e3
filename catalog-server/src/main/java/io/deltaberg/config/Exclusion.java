package io.deltaberg.config;

/**
 * One entry of {@code exclude} or {@code exclude-columns}.
 *
 * @param mustMatch whether it was written for one table, so that matching nothing there is a
 *     mistake
 */
public record Exclusion(String text, SettingsLine line, boolean mustMatch) {

  /** An entry that came from no settings file. */
  public static Exclusion of(String text) {
    return new Exclusion(text, SettingsLine.NONE, false);
  }

  Exclusion forOneTable() {
    return new Exclusion(text, line, true);
  }
}
