package io.deltaberg.config.error;

/**
 * One key of a settings section has a wrong value. The reader of the settings file adds that key's
 * line. For any other {@link IllegalArgumentException} it gives the line of the section.
 */
public final class InvalidSettingException extends IllegalArgumentException {
  private final String key;

  /**
   * @param key as it is written in the file, such as {@code grace-period}
   */
  public InvalidSettingException(String key, String message) {
    super(message);
    this.key = key;
  }

  public static void require(boolean condition, String key, String message) {
    if (!condition) {
      throw new InvalidSettingException(key, message);
    }
  }

  public String key() {
    return key;
  }
}
