package rowshunt.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import rowshunt.JavaFunction;
import rowshunt.Router;
import rowshunt.Vm;

class RouteFunctionTest {
  private static final int ELEMENTS = 300;
  private static final AtomicInteger RESTORES = new AtomicInteger();
  private static final Router ROUTER =
      Router.builder().stream("even", "is_even(n)").stream("third", "6 / (n % 3) = 6")
          .function(
              "is_even", JavaFunction.of(List.of("bigint"), "boolean", n -> (Long) n[0] % 2 == 0))
          .build();

  /** A mini-cluster on loopback, which restarts a job once. */
  private static StreamExecutionEnvironment environment(int parallelism) {
    Map<String, String> settings =
        Map.of(
            "rest.bind-address", "127.0.0.1",
            "rest.address", "127.0.0.1",
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1",
            "taskmanager.host", "127.0.0.1",
            "restart-strategy.type", "fixed-delay",
            "restart-strategy.fixed-delay.delay", "0 s");
    return StreamExecutionEnvironment.createLocalEnvironment(
        parallelism, Configuration.fromMap(settings));
  }

  private static <T> List<String> deliveries(
      DataStream<T> elements, Routing<T> routing, MapFunction<T, String> show) throws Exception {
    RouteFunction<T> route = new RouteFunction<>(ROUTER, elements.getType(), routing);
    SingleOutputStreamOperator<T> routed = elements.process(route, elements.getType());
    return routed
        .map(each -> "default " + show.map(each), Types.STRING)
        .union(
            routed
                .getSideOutput(route.stream("even"))
                .map(each -> "even " + show.map(each), Types.STRING),
            routed
                .getSideOutput(route.stream("third"))
                .map(each -> "third " + show.map(each), Types.STRING),
            routed
                .getSideOutput(route.failed())
                .map(
                    each ->
                        (each.f1.contains("DIVIDE_BY_ZERO") ? "failed " : each.f1)
                            + show.map(each.f0),
                    Types.STRING))
        .executeAndCollect(10 * ELEMENTS)
        .stream()
        .sorted()
        .toList();
  }

  private static List<String> expected() {
    List<String> expected = new ArrayList<>();
    LongStream.range(0, ELEMENTS).filter(n -> n % 2 == 0).forEach(n -> expected.add("even " + n));
    LongStream.range(0, ELEMENTS).filter(n -> n % 3 == 1).forEach(n -> expected.add("third " + n));
    LongStream.range(0, ELEMENTS).filter(n -> n % 3 == 0).forEach(n -> expected.add("failed " + n));
    LongStream.range(0, ELEMENTS)
        .filter(n -> n % 6 == 5)
        .forEach(n -> expected.add("default " + n));
    return expected.stream().sorted().toList();
  }

  @Test
  void namedRowsGoToTheirSideOutputs() throws Exception {
    DataStream<Row> rows =
        environment(2)
            .fromSequence(0, ELEMENTS - 1)
            .map(n -> Row.of(n), Types.ROW_NAMED(new String[] {"N"}, Types.LONG));
    assertEquals(expected(), deliveries(rows, Routing.rows(), row -> "" + row.getField(0)));
  }

  @Test
  void aRestartFromACheckpointLosesAndRepeatsNothing() throws Exception {
    DataStream<byte[]> json =
        environment(1).enableCheckpointing(20).fromSequence(0, ELEMENTS - 1).map(new CrashOnce());
    MapFunction<byte[], String> show =
        bytes -> new String(bytes, StandardCharsets.UTF_8).replaceAll("\\D", "");
    assertEquals(expected(), deliveries(json, Vm::routeJson, show));
    assertTrue(RESTORES.get() > 0);
  }

  @Test
  void anUnknownStreamIsRefused() {
    RouteFunction<Row> route = new RouteFunction<>(ROUTER, Types.ROW(), Routing.rows());
    assertThrows(IllegalArgumentException.class, () -> route.stream("odd"));
  }

  /**
   * Makes JSON slowly, until a checkpoint that covers some elements is complete; then it crashes.
   */
  private static final class CrashOnce
      implements MapFunction<Long, byte[]>, CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1;

    private long seen;
    private long covering = Long.MAX_VALUE;
    private boolean isCovered;

    @Override
    public byte[] map(Long n) throws InterruptedException {
      if (RESTORES.get() == 0) {
        if (isCovered) {
          throw new IllegalStateException("the planned crash");
        }
        Thread.sleep(++seen);
      }
      return ("{\"n\":" + n + "}").getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      if (seen > 10) {
        covering = Math.min(covering, context.getCheckpointId());
      }
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
      isCovered = checkpoint >= covering;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {
      if (context.isRestored()) {
        RESTORES.incrementAndGet();
      }
    }
  }
}
