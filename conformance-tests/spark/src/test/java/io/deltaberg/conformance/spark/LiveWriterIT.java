package io.deltaberg.conformance.spark;

import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.deltaberg.conformance.spark.RandomWriter.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows Delta's writer through every operation in a random order, with two replicas and restarts.
 *
 * <p>Each seed is one run, and seeds take the variants in turn. For a long test, set {@code
 * -Dmodel.seeds=20 -Dmodel.extra-steps=40}. To repeat a failure, set {@code -Dmodel.seeds=1}, and
 * {@code -Dmodel.seed} to the seed that it names.
 */
@Execution(CONCURRENT)
class LiveWriterIT {
  private static final long FIRST_SEED = Long.getLong("model.seed", 0);
  private static final int SEEDS = Integer.getInteger("model.seeds", 3);
  private static final int EXTRA_STEPS = Integer.getInteger("model.extra-steps", 0);

  private static final Set<Operation> CLONING = EnumSet.of(Operation.CLONE, Operation.CLONE_BACK);
  private static final Set<Operation> REPLACING =
      EnumSet.of(Operation.REPLACE, Operation.CLONE, Operation.CLONE_BACK);
  private static final Set<Operation> BREAKING_ABSOLUTE_PATHS =
      EnumSet.of(Operation.VACUUM, Operation.COPY_FOLDER, Operation.MOVE_FOLDER);

  enum Variant {
    COPIES("copy: when-needed"),
    VERSION_2(""),
    VERSION_3("format-version: 3"),
    COPIES_IN_VERSION_3("copy: when-needed\nformat-version: 3");

    private final String settings;

    Variant(String settings) {
      this.settings = settings;
    }
  }

  static Stream<Arguments> runs() {
    Variant[] variants = Variant.values();
    return LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
        .mapToObj(seed -> arguments(variants[Math.floorMod(seed, variants.length)], seed));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("runs")
  void icebergShowsWhatDeltaShows(Variant variant, long seed) throws Exception {
    Random random = new Random((variant.name() + seed).hashCode() * 0x9E3779B97F4A7C15L);
    Lake lake = Lake.create("model");
    RandomWriter writer =
        new RandomWriter(lake.table("t"), random, variant.settings.contains("copy:"));
    // What the model draws depends on timing, which must not change the writer's steps.
    Model model = new Model(writer.table(), new Random(seed));
    List<Operation> plan = plan(random);
    Server[] replicas = new Server[2];
    try {
      replicas[0] = lake.serve(variant.settings);
      replicas[1] = lake.serve(variant.settings);
      for (int step = 0; step < plan.size(); step++) {
        Operation operation = plan.get(step);
        RandomWriter.Effect effect = writer.apply(operation);
        model.record(writer.table(), operation, effect);
        if (step % 12 == 11) {
          int replica = random.nextInt(2);
          replicas[replica] = replicas[replica].restart();
        }
        // Once the last loaded commit is cleaned away, only Delta's id tells a replaced table from
        // a new one, so a replacement is always loaded. Other steps may pile up as a backlog.
        if (random.nextInt(4) > 0 || REPLACING.contains(operation) || step == plan.size() - 1) {
          String description =
              "%s, seed %d, %s after %s"
                  .formatted(variant, seed, writer.table().path(), plan.subList(0, step + 1));
          model.check(replicas[random.nextInt(2)], description);
        } else if (step % 4 == 0) {
          // A publication that the model never sees, as from another client or a recheck.
          replicas[0].metadata(writer.table());
        }
      }
    } finally {
      Server.closeAll(replicas);
    }
  }

  /** Each operation once, and extra ones that keep it the same table. */
  private static List<Operation> plan(Random random) {
    List<Operation> plan = new ArrayList<>(List.of(Operation.values()));
    List<Operation> extras = List.copyOf(EnumSet.range(Operation.APPEND, Operation.REPARTITION));
    random.ints(EXTRA_STEPS, 0, extras.size()).mapToObj(extras::get).forEach(plan::add);
    Collections.shuffle(plan, random);
    return keepingClonesWhole(plan);
  }

  /**
   * A clone names its files by absolute paths, which break in Delta itself when their folder moves
   * or is vacuumed. So those files leave the table and its log first.
   */
  private static List<Operation> keepingClonesWhole(List<Operation> plan) {
    List<Operation> safe = new ArrayList<>();
    boolean cloned = false;
    for (Operation operation : plan) {
      if (cloned && BREAKING_ABSOLUTE_PATHS.contains(operation)) {
        safe.addAll(List.of(Operation.OVERWRITE, Operation.CLEAN_LOG));
        cloned = false;
      }
      cloned |= CLONING.contains(operation);
      safe.add(operation);
    }
    return safe;
  }
}
