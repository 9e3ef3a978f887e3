package io.deltaberg.datafile;

import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.StructLike;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * How to make a copy of a data file from which every Iceberg reader gets Delta's values.
 *
 * @param source the file's schema as {@link StandardLayout} gives it
 * @param target the copy's schema
 * @param keepsData whether a footer with the target's ids is repair enough
 * @param conversions by the path of a column in both schemas
 * @param defaults the value in every row of each top-level column that the copy gains, by name
 * @param partitionColumns the top-level columns that take the file's partition values, by name,
 *     each with its position among those values
 * @param details what else the copy's values depend on, besides the file and the target
 */
public record Repair(
    MessageType source,
    MessageType target,
    boolean keepsData,
    Map<List<String>, UnaryOperator<Object>> conversions,
    Map<String, Object> defaults,
    Map<String, Integer> partitionColumns,
    String details) {

  /** Equal for two repairs of one file only if they make the same copy. */
  public String recipe(StructLike partition) {
    StringBuilder recipe = new StringBuilder().append(target).append(' ').append(details);
    new TreeMap<>(partitionColumns)
        .forEach(
            (name, position) ->
                recipe.append(
                    ConstantColumn.row(
                        target.getType(name), partition.get(position, Object.class))));
    return recipe.toString();
  }

  /**
   * Makes the copy of one file, and passes it to {@code store}.
   *
   * @throws io.deltaberg.parquet.MalformedParquetException if the file's data is damaged, or holds
   *     a value that its column's type cannot
   */
  public void apply(
      Storage storage, String location, long size, StructLike partition, Consumer<Content> store) {
    if (keepsData) {
      store.accept(FooterRepair.of(storage, location, size, target));
      return;
    }
    Map<String, @Nullable Object> constants = new HashMap<>(defaults);
    partitionColumns.forEach(
        (name, position) -> constants.put(name, partition.get(position, Object.class)));
    new ValueRewrite(this, constants).run(storage, location, size, store);
  }
}
