package io.deltaberg.cli.report;

import java.io.PrintWriter;

/** What a command found. Implementations are records, whose components are its JSON form. */
public interface Report {
  /** False makes the command exit with {@link Main#FAULT_FOUND}. */
  boolean ok();

  void print(PrintWriter out);
}
