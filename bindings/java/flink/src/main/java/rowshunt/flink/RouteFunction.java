package rowshunt.flink;

import java.util.ArrayList;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import rowshunt.Outcome;
import rowshunt.Router;
import rowshunt.RouterBuilder;
import rowshunt.Vm;

/**
 * Sends each element to a side output for each stream that it matches. The main output has the
 * elements that match nothing and fail nothing.
 *
 * <p>The function has no state and holds no element back, so checkpoints need nothing from it.
 */
public final class RouteFunction<T> extends ProcessFunction<T, T> {
  private static final long serialVersionUID = 1;

  /** Flink copies a function several times, and a copy of a router would be compiled each time. */
  private final RouterBuilder source;

  private final Routing<T> routing;
  private final ArrayList<OutputTag<T>> streams = new ArrayList<>();
  private final OutputTag<Tuple2<T, String>> failed;
  private transient Vm vm;

  /** {@code type} is the type of the elements, as their DataStream has it. */
  public RouteFunction(Router router, TypeInformation<T> type, Routing<T> routing) {
    this.source = router.toBuilder();
    this.routing = routing;
    router.streams().forEach(name -> streams.add(new OutputTag<>(name, type)));
    failed = new OutputTag<>("failed", Types.TUPLE(type, Types.STRING));
  }

  /** The side output of the stream of this name. */
  public OutputTag<T> stream(String name) {
    return streams.stream()
        .filter(tag -> tag.getId().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no stream `" + name + "`"));
  }

  /** The side output of the elements that could not be evaluated, each with the reason. */
  public OutputTag<Tuple2<T, String>> failed() {
    return failed;
  }

  @Override
  public void open(OpenContext context) {
    vm = source.build().vm();
  }

  @Override
  public void processElement(T element, Context context, Collector<T> unmatched) throws Exception {
    Outcome outcome = routing.route(vm, element);
    for (int at = outcome.nextMatch(0); at >= 0; at = outcome.nextMatch(at + 1)) {
      context.output(streams.get(at), element);
    }
    if (outcome.isFailed()) {
      context.output(failed, Tuple2.of(element, outcome.reason()));
    } else if (outcome.isDefault()) {
      unmatched.collect(element);
    }
  }

  @Override
  public void close() {
    if (vm != null) {
      vm.close();
      vm.router().close();
    }
  }
}
