package rowshunt.spark;

import static org.apache.spark.sql.functions.array_contains;
import static org.apache.spark.sql.functions.col;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.CurrentTimestamp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import rowshunt.Router;
import rowshunt.RouterBuilder;

/**
 * Routes the rows of a DataFrame, batch or streaming.
 *
 * <p>The router is compiled again for the DataFrame's types. The session's time zone and ANSI
 * setting apply unless it sets its own. For a batch, {@code now()} is the time of the call.
 */
public final class Streams {
  private static final String STREAMS = "streams";
  private static final String REASON = "failure_reason";

  private Streams() {}

  /**
   * Adds {@code streams}, an array of each row's streams, and {@code failure_reason}, which is null
   * unless the row failed. The array holds "default" or "failed" for those rows, so it is never
   * empty.
   */
  public static Dataset<Row> tag(Dataset<?> df, Router router) {
    return tag(df, router, STREAMS, REASON);
  }

  /** As {@link #tag(Dataset, Router)}, with other names for the two columns. */
  public static Dataset<Row> tag(Dataset<?> df, Router router, String streams, String reason) {
    for (String name : df.columns()) {
      if (name.equalsIgnoreCase(streams) || name.equalsIgnoreCase(reason)) {
        throw new IllegalArgumentException(
            "there is a column `" + name + "` already: give `tag` other names");
      }
    }
    String own = uniqueName();
    Column tags = col(own);
    return df.select(col("*"), tags(df, router.toBuilder()).as(own))
        .select(col("*"), tags.getField("streams").as(streams), tags.getField("reason").as(reason))
        .drop(own);
  }

  /**
   * The rows of each stream, then of "default" and "failed"; the last has {@code failure_reason}.
   * Each DataFrame is a query of its own.
   */
  public static Map<String, Dataset<Row>> split(Dataset<?> df, Router router) {
    String streams = uniqueName();
    return parts(tag(df, router, streams, REASON), router, streams);
  }

  /**
   * Splits the result of {@link #tag(Dataset, Router)}. Persist that, and all parts cost one scan.
   */
  public static Map<String, Dataset<Row>> splitTagged(Dataset<Row> tagged, Router router) {
    return parts(tagged, router, STREAMS);
  }

  /**
   * A column for {@code df}, of the type {@code struct<streams: array<string>, reason: string>}.
   */
  public static Column tags(Dataset<?> df, RouterBuilder rules) {
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    Expression now =
        df.isStreaming() ? new CurrentTimestamp() : new Literal(micros, DataTypes.TimestampType);
    SQLConf conf = df.sparkSession().sessionState().conf();
    return Catalyst.column(TagRow.of(rules, df.schema(), Catalyst.columns(df), now, conf));
  }

  private static Map<String, Dataset<Row>> parts(
      Dataset<Row> tagged, Router router, String streams) {
    Map<String, Dataset<Row>> parts = new LinkedHashMap<>();
    for (String name : router.streams()) {
      parts.put(name, rows(tagged, streams, name).drop(REASON));
    }
    parts.put("default", rows(tagged, streams, "default").drop(REASON));
    parts.put("failed", rows(tagged, streams, "failed"));
    return parts;
  }

  private static Dataset<Row> rows(Dataset<Row> tagged, String streams, String name) {
    return tagged.where(array_contains(col(streams), name)).drop(streams);
  }

  private static String uniqueName() {
    return "rowshunt_" + UUID.randomUUID().toString().replace("-", "");
  }
}
