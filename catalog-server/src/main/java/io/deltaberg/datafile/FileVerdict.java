package io.deltaberg.datafile;

import io.deltaberg.parquet.FileLayout;
import io.deltaberg.readers.Trait;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.schema.PrimitiveType;

/**
 * How Iceberg readers fare with the files of one layout. All of those files share the instance.
 *
 * @param misread by field id, or {@link #WHOLE_FILE}. Such a file is served only from a copy
 * @param readerErrors describes the columns on which some reader or filter fails with an error,
 *     while the others get them right. Such a file is copied if copies are allowed, and else served
 * @param repair how to make the copy
 * @param unmapped the paths of columns, or spellings of them, that the name mapping lacks
 * @param highestStrayId of the ids that the file gives to other columns than the table does, or 0
 * @param found the ids of the table's columns, of any type, that the file holds
 * @param leaves the primitive ones among them that are served from the file, by field id
 * @param partitionLeaves the partition columns among them, which PyIceberg reads from the file
 */
public record FileVerdict(
    FileLayout layout,
    Map<Integer, Misreading> misread,
    Set<String> readerErrors,
    Set<Trait> vectorizationFaults,
    Repair repair,
    List<List<String>> unmapped,
    int highestStrayId,
    boolean lacksSomeId,
    Set<Integer> found,
    Map<Integer, Leaf> leaves,
    Map<Integer, Leaf> partitionLeaves) {

  /** Stands for a field id where the fault lies in a column that the table does not serve. */
  public static final int WHOLE_FILE = 0;

  /**
   * @param column its place in {@link FileLayout#columns}
   * @param readAsIs whether readers get the stored values, so that the footer's extremes are theirs
   * @param firstSafeValue the day or microsecond before which the file's calendar differs from
   *     Iceberg's; {@link Long#MIN_VALUE} if it never does
   */
  public record Leaf(int column, PrimitiveType stored, boolean readAsIs, long firstSafeValue) {}
}
