package io.deltaberg.cli.report;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Rows of text in aligned columns, each of which may have notes below it. */
public final class Grid {
  private record Row(List<String> cells, List<String> notes) {}

  private final List<Row> rows = new ArrayList<>();

  public Grid(String... headings) {
    add(headings);
  }

  public void add(String... cells) {
    rows.add(new Row(Stream.of(cells).map(Text::oneLine).toList(), new ArrayList<>()));
  }

  /** Adds a line below the last row. */
  public void note(String text) {
    rows.get(rows.size() - 1).notes().add(Text.oneLine(text));
  }

  /** Prints nothing if there are only headings. */
  public void print(PrintWriter out) {
    if (rows.size() == 1) {
      return;
    }
    int[] widths = new int[rows.get(0).cells().size()];
    for (Row row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.cells().get(i).length());
      }
    }
    for (Row row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String cell = row.cells().get(i);
        line.append(cell).append(" ".repeat(widths[i] - cell.length() + 2));
      }
      out.println(line.toString().stripTrailing());
      row.notes().forEach(note -> out.println("    " + note));
    }
    out.println();
  }
}
