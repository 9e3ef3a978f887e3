package io.deltaberg.cli.report;

import java.io.PrintWriter;

/** One line on standard error that counts finished tables. It shows only on a terminal. */
public final class Progress implements AutoCloseable {
  private static final String CLEAR_LINE = "\r\033[K";

  /** Set by the launcher, because Java cannot tell whether standard error is a terminal. */
  private static final boolean VISIBLE = Boolean.getBoolean("deltaberg.terminal");

  private final PrintWriter terminal;
  private final String label;
  private final int total;
  private int done;

  public Progress(PrintWriter terminal, String label, int total) {
    this.terminal = terminal;
    this.label = label;
    this.total = total;
    draw();
  }

  public synchronized void advance() {
    done++;
    draw();
  }

  private void draw() {
    show("%s: %s of %s".formatted(label, Text.number(done), Text.count(total, "table")));
  }

  private void show(String line) {
    if (VISIBLE) {
      terminal.print(CLEAR_LINE + line);
      terminal.flush();
    }
  }

  @Override
  public synchronized void close() {
    show("");
  }
}
