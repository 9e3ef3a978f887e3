package io.deltaberg.conformance;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The table {@code sales.orders} of the manual's examples, written by delta-rs: {@code order_id},
 * {@code amount}, and the partition column {@code region}.
 *
 * @param environment what delta-rs needs to reach the location
 */
public record Orders(String location, Map<String, String> environment) {
  public static Orders in(Path lake) {
    return new Orders(lake.resolve("sales/orders").toString(), Map.of());
  }

  /**
   * Makes one commit for each step: {@code append=N} adds the ids N to N + 2, and the others are
   * {@code delete=ID}, {@code add-column=NAME}, {@code compress=CODEC} and {@code optimize}. {@code
   * clean-log} writes a checkpoint and deletes the commits before it.
   */
  public void commit(String... steps) throws IOException, InterruptedException {
    ProcessBuilder writer =
        new ProcessBuilder(
            Programs.tool("bench/bin/python").toString(),
            Programs.ROOT + "/conformance-tests/harness/src/main/python/write_orders.py",
            location);
    writer.command().addAll(List.of(steps));
    writer.environment().putAll(environment);
    Command.output(writer);
  }
}
