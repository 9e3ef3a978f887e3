package io.deltaberg.cli.report;

import com.google.common.base.Ascii;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Supplier;

/**
 * Shows on standard error how many tables are finished, and how far the slow ones are. A terminal
 * has one line that is redrawn. A log gets a line now and then, and only while a table is slow.
 */
public final class Progress implements AutoCloseable {
  private static final String CLEAR_LINE = "\r\033[K";

  /** A line that wraps cannot be redrawn. */
  private static final int MAX_WIDTH = 79;

  /** Set by the launcher, because Java cannot tell whether standard error is a terminal. */
  private static final boolean TERMINAL = Boolean.getBoolean("deltaberg.terminal");

  private static final Duration PERIOD = TERMINAL ? Duration.ofMillis(250) : Duration.ofSeconds(10);

  private final PrintWriter err;
  private final String label;
  private final int total;
  private final Supplier<List<String>> underWay;
  private final Timer timer = new Timer("deltaberg-progress", true);
  private int done;
  private boolean closed;

  /**
   * @param underWay describes each piece of long work that is running
   */
  public Progress(PrintWriter err, String label, int total, Supplier<List<String>> underWay) {
    this.err = err;
    this.label = label;
    this.total = total;
    this.underWay = underWay;
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            show();
          }
        },
        TERMINAL ? 0 : PERIOD.toMillis(),
        PERIOD.toMillis());
  }

  public synchronized void advance() {
    done++;
  }

  synchronized void show() {
    if (closed) {
      return;
    }
    String tables = "%s: %s of %s".formatted(label, Text.number(done), Text.count(total, "table"));
    List<String> details = underWay.get();
    if (TERMINAL) {
      String line = details.isEmpty() ? tables : tables + "; " + details.get(0);
      err.print(CLEAR_LINE + Ascii.truncate(line, MAX_WIDTH, "..."));
    } else {
      details.forEach(detail -> err.println(tables + "; " + detail));
    }
    err.flush();
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.cancel();
    if (TERMINAL) {
      err.print(CLEAR_LINE);
      err.flush();
    }
  }
}
