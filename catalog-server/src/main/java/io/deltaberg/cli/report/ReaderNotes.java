package io.deltaberg.cli.report;

import static java.util.stream.Collectors.joining;

import io.deltaberg.publish.ReaderFit;
import java.util.List;

/** Says under a table's row which readers read it, and what would make the others. */
public final class ReaderNotes {
  private ReaderNotes() {}

  public static void addTo(Grid grid, List<ReaderFit> fits) {
    String reading =
        fits.stream()
            .filter(fit -> fit.status() == ReaderFit.Status.READS)
            .map(ReaderNotes::name)
            .collect(joining(", "));
    if (!reading.isEmpty()) {
      grid.note("Read by: " + reading);
    }
    for (ReaderFit fit : fits) {
      if (fit.historyFrom() != null) {
        grid.note(
            "%s is offered history from version %d, as it would misread older ones"
                .formatted(name(fit), fit.historyFrom()));
      }
      for (ReaderFit.Finding fault : fit.faults()) {
        if (fault.remedy() != null) {
          grid.note(
              "%s %s: %s. %s"
                  .formatted(lead(fit.status()), name(fit), fault.cause(), fault.remedy()));
        }
      }
    }
  }

  private static String lead(ReaderFit.Status status) {
    return switch (status) {
      case READS -> "Read by";
      case FAILS -> "Fails in";
      case REFUSED -> "Refused to";
      case MISREADS -> "Misread by";
    };
  }

  private static String name(ReaderFit fit) {
    return fit.title() + " " + fit.version();
  }
}
