package io.deltaberg.datafile;

import io.deltaberg.parquet.FileLayout;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * How Iceberg readers fare with the files of one layout. All of those files share the instance.
 *
 * @param misread by field id
 * @param repaired the file's schema with the ids and types that a copy must have
 * @param conversions by Parquet column path; empty if a new footer is repair enough
 * @param unmapped the paths of columns, or spellings of them, that the name mapping lacks
 * @param highestStrayId of the ids that the file gives to other columns than the table does, or 0
 * @param found the ids of the table's columns, of any type, that the file holds
 * @param leaves the primitive ones among them that are served from the file, by field id
 */
public record FileVerdict(
    FileLayout layout,
    Map<Integer, Misreading> misread,
    MessageType repaired,
    Map<List<String>, UnaryOperator<Object>> conversions,
    List<List<String>> unmapped,
    int highestStrayId,
    boolean lacksSomeId,
    boolean hasInt96,
    Set<Integer> found,
    Map<Integer, Leaf> leaves) {

  /**
   * @param column its place in {@link FileLayout#columns}
   * @param readAsIs whether readers get the stored values, so that the footer's extremes are theirs
   * @param firstSafeValue the day or microsecond before which the file's calendar differs from
   *     Iceberg's; {@link Long#MIN_VALUE} if it never does
   */
  public record Leaf(int column, PrimitiveType stored, boolean readAsIs, long firstSafeValue) {}
}
