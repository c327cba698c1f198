package rowshunt.benchmarks;

import dev.cel.common.CelOptions;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompiler;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import rowshunt.Outcome;
import rowshunt.Router;
import rowshunt.RouterBuilder;
import rowshunt.Vm;

/** The time to find one row's streams and count the row in each, for rowshunt and for cel-java. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public class Rows {
  /** Goes round the rows of a workload, and counts the matches of each rule. */
  @State(Scope.Thread)
  public abstract static class Engine {
    @Param("")
    public String file;

    Object[][] arrays;
    final List<Map<String, Object>> maps = new ArrayList<>();
    long[] counts;
    private int row;

    abstract void compile(Workload workload) throws Exception;

    abstract Object convert(String type, Object value);

    abstract void route(int row) throws Exception;

    @Setup
    public void prepare() throws Exception {
      Workload workload = Workload.read(file);
      arrays = workload.rows(this::convert);
      for (Object[] values : arrays) {
        Map<String, Object> map = new HashMap<>();
        workload.types().keySet().forEach(name -> map.put(name, values[map.size()]));
        maps.add(map);
      }
      counts = new long[workload.expected().length];
      compile(workload);
      for (int at = 0; at < arrays.length; at++) {
        route(at);
      }
      workload.check(counts, 1);
    }

    int nextRow() {
      row = row + 1 < arrays.length ? row + 1 : 0;
      return row;
    }
  }

  /** rowshunt gets nulls and dates as they are. */
  @State(Scope.Thread)
  public static class Rowshunt extends Engine {
    @Param({"array", "map"})
    public String form;

    private Vm vm;
    private boolean takesMaps;

    @Override
    void compile(Workload workload) {
      RouterBuilder builder = Router.builder().schema(List.copyOf(workload.types().entrySet()));
      for (int rule = 0; rule < counts.length; rule++) {
        builder.stream("s" + rule, workload.conditions().get(rule));
      }
      vm = builder.build().vm();
      takesMaps = form.equals("map");
    }

    @Override
    Object convert(String type, Object value) {
      return value != null && type.equals("date") ? LocalDate.ofEpochDay((Long) value) : value;
    }

    @Override
    void route(int row) {
      Outcome outcome = takesMaps ? vm.route(maps.get(row)) : vm.route(arrays[row]);
      for (int at = outcome.nextMatch(0); at >= 0; at = outcome.nextMatch(at + 1)) {
        counts[at]++;
      }
    }
  }

  /** cel-java gets typed variables, with dates as integers and a sentinel for null. */
  @State(Scope.Thread)
  public static class Cel extends Engine {
    private static final long NULL_INTEGER = -(1L << 62);

    @Param({"planner", "legacy"})
    public String runtime;

    /** A program for each rule, or one that gives a list of all answers. */
    @Param({"each", "list"})
    public String form;

    private final List<CelRuntime.Program> programs = new ArrayList<>();
    private boolean givesList;

    @Override
    void compile(Workload workload) throws Exception {
      CelOptions options =
          CelOptions.current().maxExpressionCodePointSize(Integer.MAX_VALUE).build();
      CelCompilerBuilder declared =
          CelCompilerFactory.standardCelCompilerBuilder().setOptions(options);
      workload
          .types()
          .forEach(
              (name, type) ->
                  declared.addVar(
                      name, type.equals("string") ? SimpleType.STRING : SimpleType.INT));
      CelCompiler compiler = declared.build();
      CelRuntime interpreter =
          runtime.equals("planner")
              ? CelRuntimeFactory.plannerRuntimeBuilder().build()
              : CelRuntimeFactory.legacyCelRuntimeBuilder().build();
      givesList = form.equals("list");
      for (String source : givesList ? List.of(workload.peer().toString()) : workload.peer()) {
        programs.add(interpreter.createProgram(compiler.compile(source).getAst()));
      }
    }

    @Override
    Object convert(String type, Object value) {
      return value != null ? value : type.equals("string") ? "" : (Object) NULL_INTEGER;
    }

    @Override
    void route(int row) throws Exception {
      Map<String, Object> variables = maps.get(row);
      List<?> answers = givesList ? (List<?>) programs.get(0).eval(variables) : null;
      for (int rule = 0; rule < counts.length; rule++) {
        if ((Boolean) (givesList ? answers.get(rule) : programs.get(rule).eval(variables))) {
          counts[rule]++;
        }
      }
    }
  }

  @Benchmark
  public void rowshunt(Rowshunt engine) {
    engine.route(engine.nextRow());
  }

  @Benchmark
  public void cel(Cel engine) throws Exception {
    engine.route(engine.nextRow());
  }
}
