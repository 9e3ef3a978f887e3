package io.deltaberg.conformance.spark;

import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads each {@link OddTable} with Spark. */
@Execution(CONCURRENT)
class OddTablesIT {
  private static Server withDefaults;
  private static Server withRemedies;

  @BeforeAll
  static void start() throws Exception {
    withDefaults = OddLake.LAKE.serve("");
    withRemedies = OddLake.LAKE.serve(OddLake.REMEDIES);
  }

  @AfterAll
  static void stop() {
    Server.closeAll(withDefaults, withRemedies);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.deltaberg.conformance.spark.OddTable#all")
  void isServedExactlyOrRefused(OddTable table) {
    if (System.getProperty("odd.check-delta") != null) {
      SparkSession inWritersZone = Spark.session().newSession();
      inWritersZone.conf().set("spark.sql.session.timeZone", OddLake.ZONE);
      table.folder().forget();
      table
          .rows()
          .assertReadBy(table.folder().query(inWritersZone, "TABLE $t"), table + " in Delta");
    }
    if (table.mustBeRefusedByDefault() || withDefaults.load(table.folder()).statusCode() != 200) {
      table.assertMayBeRefusedWith(withDefaults.refusal(table.folder()));
    } else {
      assertExact(table, withDefaults, table + " by default");
    }
    assertExact(table, withRemedies, table + " with remedies");
  }

  private static void assertExact(OddTable table, Server server, String description) {
    server.metadata(table.folder());
    if (table.sparkCanSelect()) {
      Dataset<Row> read = server.read(table.folder());
      Queries.assertExact(table.rows(), read, description);
      table.assertParts(read.where(table.filter()), read.limit(1), description);
    }
  }
}
