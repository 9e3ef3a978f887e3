package io.deltaberg.config;

/**
 * Where a setting is written, for messages. All lines are equal, because two settings that say the
 * same are the same wherever they stand.
 *
 * @param number from 1, or 0 if the setting came from no file
 */
public record SettingsLine(int number) {
  public static final SettingsLine NONE = new SettingsLine(0);

  @Override
  public boolean equals(Object other) {
    return other instanceof SettingsLine;
  }

  @Override
  public int hashCode() {
    return 0;
  }

  @Override
  public String toString() {
    return number == 0 ? "the settings" : "line " + number + " of the settings";
  }
}
