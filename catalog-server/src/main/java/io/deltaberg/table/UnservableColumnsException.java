package io.deltaberg.table;

import java.util.Map;

/** A refusal that leaving out some columns would lift. */
public final class UnservableColumnsException extends UnservableException {
  private final Map<String, String> causes;

  /**
   * @param causes by each column's name in {@code exclude-columns}, a phrase that follows the name
   */
  public UnservableColumnsException(
      String reason, String remedy, long copyBytes, Map<String, String> causes) {
    super(reason, remedy, copyBytes, null);
    this.causes = Map.copyOf(causes);
  }

  public Map<String, String> causes() {
    return causes;
  }
}
