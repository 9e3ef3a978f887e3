import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs each line of its input as Spark SQL, and answers with a line that has the seconds taken and
 * then the sorted rows, all separated by tabs. Spark's settings are system properties.
 */
public final class TimedSql {
  private TimedSql() {}

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      Configurator.setRootLevel(Level.WARN);
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(statement -> System.out.println(answer(spark, statement)));
    }
  }

  private static String answer(SparkSession spark, String statement) {
    long start = System.nanoTime();
    List<Row> rows = spark.sql(statement).collectAsList();
    double seconds = (System.nanoTime() - start) / 1e9;
    return seconds + "\t" + String.join("\t", rows.stream().map(Row::json).sorted().toList());
  }
}
