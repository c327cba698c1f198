package rowshunt.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static rowshunt.spark.Sessions.SPARK;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rowshunt.CompileException;
import rowshunt.JavaFunction;
import rowshunt.Router;

class StreamsTest {
  private static final String ORDERS =
      "FROM VALUES (0, 'CA', 50.0, 2), (1, 'NY', 5.0, 1), (2, 'CA', 9.0, 0) AS t(n, State, total, items)";
  private static final List<String> TAGS =
      List.of("california,costly,vip", "default", "california,failed");
  private static final Router ROUTER =
      Router.builder().stream("california", "State like 'CA'").stream(
              "costly", "total / items > 20")
          .stream("vip", "is_vip(n)")
          .function(
              "is_vip", JavaFunction.of(List.of("int"), "boolean", n -> n[0].equals(0L)).pure())
          .build();

  /** Spark interprets expressions on a table that the driver holds, until it is repartitioned. */
  private static Dataset<Row> orders() {
    return SPARK.sql("SELECT * " + ORDERS);
  }

  private static List<String> tags(Dataset<Row> tagged) {
    Dataset<Row> joined = tagged.orderBy("n").selectExpr("array_join(streams, ',')");
    return joined.as(Encoders.STRING()).collectAsList();
  }

  @Test
  void interpretedAndGeneratedCodeAgree() {
    assertEquals(TAGS, tags(Streams.tag(orders(), ROUTER)));
    assertEquals(TAGS, tags(Streams.tag(orders().repartition(2), ROUTER)));
  }

  @Test
  void splitKeepsTheColumns() {
    Dataset<Row> tagged = Streams.tag(orders().repartition(1), ROUTER).persist();
    for (var parts :
        List.of(Streams.split(orders(), ROUTER), Streams.splitTagged(tagged, ROUTER))) {
      Map<String, Object> numbers = new LinkedHashMap<>();
      parts.forEach((name, rows) -> numbers.put(name, rows.select("n").collectAsList()));
      assertEquals(
          "{california=[[0], [2]], costly=[[0]], vip=[[0]], default=[[1]], failed=[[2]]}",
          numbers.toString());
      assertEquals(orders().schema(), parts.get("vip").schema());
      assertTrue(parts.get("failed").first().getString(4).contains("DIVIDE_BY_ZERO"));
    }
    tagged.unpersist();
  }

  @Test
  void theScanReadsOnlyWhatIsNeededAndKeepsItsFilters(@TempDir Path folder) {
    orders().write().mode("overwrite").parquet(folder.toString());
    Router router = Router.builder().stream("s", "State = 'CA'").build();
    Dataset<Row> tagged = Streams.tag(SPARK.read().parquet(folder.toString()), router);
    String plan =
        tagged.where("n > 1").select("streams").queryExecution().executedPlan().toString();
    assertTrue(plan.contains("ReadSchema: struct<n:int,State:string>"), plan);
    assertTrue(plan.contains("GreaterThan(n,1)"), plan);
    assertTrue(plan.startsWith("*(1) Project [rowshunt_tag("), plan);
  }

  @Test
  void sqlCallsTheFunction() throws Exception {
    String call = "rowshunt_tag(struct(*), 'ca: State like \"CA\"\nall: n < ${N}', 'param', 'N=1')";
    SparkSession session = SPARK.newSession();
    session.conf().set("spark.sql.variable.substitute", false);
    assertEquals(
        List.of("ca,all", "default", "ca"),
        tags(session.sql("SELECT n, " + call + ".streams AS streams " + ORDERS)));
    String onColumn =
        "SELECT n, rowshunt_tag(s, 'big: n > 0 AND year(now()) > 2000').streams AS streams FROM t";
    session.sql("SELECT /*+ REPARTITION(1) */ n, struct(*) AS s " + ORDERS).createTempView("T");
    assertEquals(List.of("default", "big", "big"), tags(session.sql(onColumn)));
    Exception e = assertThrows(Exception.class, () -> session.sql("SELECT rowshunt_tag(1, 'a')"));
    assertTrue(e.getMessage().contains("takes a struct"));
  }

  @Test
  void theSessionsSettingsApplyUnlessTheRouterHasItsOwn() {
    SparkSession session = SPARK.newSession();
    session.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
    session.conf().set("spark.sql.ansi.enabled", false);
    Dataset<Row> df = session.sql("SELECT TIMESTAMP '2024-01-01 00:00:00Z' AS at, 0 AS n");
    var rules = Router.builder().stream("tokyo", "hour(at) = 9").stream("lenient", "1 / n IS NULL");
    assertEquals(List.of("tokyo,lenient"), tags(Streams.tag(df, rules.build())));
    rules.set("zone", "UTC").set("legacy", false).set("now", "1999-01-01T00:00:00Z");
    rules.stream("then", "year(now()) = 1999");
    assertEquals(List.of("then,failed"), tags(Streams.tag(df, rules.build())));
  }

  @Test
  void manyStreamsAndManyMasks() {
    var rules = Router.builder();
    for (int stream = 0; stream < 130; stream++) {
      rules.stream("" + (stream + 1), "id % " + (stream + 1) + " = 0");
    }
    Dataset<Row> tagged = Streams.tag(SPARK.range(5000), rules.build());
    String divisors = "transform(filter(sequence(1, 130), d -> id % d = 0), d -> string(d))";
    assertEquals(5000, tagged.where("streams = " + divisors).count());
  }

  @Test
  void badUtf8FailsItsRow() {
    Dataset<Row> df = SPARK.range(1).selectExpr("id AS n", "string(X'FF') AS s");
    Router router = Router.builder().stream("s", "s = 'a'").build();
    assertTrue(Streams.tag(df, router).first().getString(3).contains("not UTF-8"));
  }

  @Test
  void anImpureFunctionMakesTheExpressionNondeterministic() {
    var rules = Router.builder().stream("s", "f()");
    rules.function("f", JavaFunction.of(List.of(), "boolean", none -> true));
    assertFalse(Streams.tag(orders(), rules.build()).queryExecution().analyzed().deterministic());
  }

  @Test
  void mistakesShowOnTheDriver() {
    assertThrows(CompileException.class, () -> Streams.tag(SPARK.range(1), ROUTER));
    assertThrows(IllegalArgumentException.class, () -> Streams.tag(orders(), ROUTER, "state", "r"));
    SPARK.sql("CREATE TABLE IF NOT EXISTS padded (c char(3)) USING parquet");
    Router router = Router.builder().stream("s", "c = 'a'").build();
    Exception e = assertThrows(Exception.class, () -> Streams.tag(SPARK.table("padded"), router));
    SPARK.sql("DROP TABLE padded");
    assertTrue(e.getMessage().contains("`c`, which Spark pads"));
  }

  @Test
  void structuredStreaming(@TempDir Path folder) throws Exception {
    String in = folder.resolve("in").toString();
    orders().write().parquet(in);
    Streams.tag(SPARK.readStream().schema(orders().schema()).parquet(in), ROUTER)
        .writeStream()
        .format("memory")
        .queryName("tagged")
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
    assertEquals(TAGS, tags(SPARK.table("tagged")));
  }
}
