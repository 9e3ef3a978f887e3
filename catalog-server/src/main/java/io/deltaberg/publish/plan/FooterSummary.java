package io.deltaberg.publish.plan;

import io.deltaberg.config.TableSettings;
import io.deltaberg.datafile.FileVerdict;
import io.deltaberg.datafile.Misreading;
import io.deltaberg.delta.protocol.AddFile;
import io.deltaberg.delta.protocol.LogPaths;
import java.util.Map;

/**
 * What a translation keeps of a data file's facts. Files that are as the log says share one.
 *
 * @param trueSize -1 if the log has it right
 * @param trueRows -1 if the log has them right
 * @param needsCopy whether it is served from a repaired copy, or must be
 */
public record FooterSummary(
    long trueSize, long trueRows, boolean trustStatistics, FileVerdict verdict, boolean needsCopy) {

  public long size(AddFile file) {
    return trueSize < 0 ? file.size() : trueSize;
  }

  public long rows(AddFile file) {
    return trueRows < 0 ? file.rows() : trueRows;
  }

  /** By field id. */
  public Map<Integer, Misreading> misread() {
    return verdict.misread();
  }

  /**
   * Whether readers get a repaired copy in place of the file. No file outside the table is copied.
   */
  boolean isCopied(AddFile file, TableSettings.Copy copy) {
    return needsCopy
        && copy != TableSettings.Copy.NEVER
        && !LogPaths.isLocation(file.path())
        && misread().values().stream().allMatch(Misreading::isRepairable);
  }
}
