package io.deltaberg.datafile;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.MessageType;

/**
 * What a data file's footer shows.
 *
 * @param misread by field id
 * @param repaired the file's schema with the ids and types that a copy must have
 * @param conversions by Parquet column path; empty if a new footer is repair enough
 * @param unmapped the paths of columns, or spellings of them, that the name mapping lacks
 * @param highestStrayId of the ids that the file gives to other columns than the table does, or 0
 * @param respelled whether an unmapped one is a served column, in another case
 * @param contradictsLog whether the log's statistics are false for this file
 */
public record FileVerdict(
    Map<Integer, Misreading> misread,
    MessageType repaired,
    Map<List<String>, UnaryOperator<Object>> conversions,
    List<List<String>> unmapped,
    int highestStrayId,
    boolean respelled,
    boolean lacksSomeId,
    boolean hasInt96,
    boolean contradictsLog) {}
