package rowshunt;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Streams and settings, not yet compiled. Mistakes in them show when {@link #build} is called.
 *
 * <p>Two builders are equal if they were given the same things in the same order.
 */
public final class RouterBuilder implements Serializable {
  private static final long serialVersionUID = 1;

  /** Each step is a verb and its arguments, which {@code native/src/recipe.rs} replays. */
  private final ArrayList<List<String>> steps = new ArrayList<>();

  private final ArrayList<JavaFunction> functions = new ArrayList<>();

  RouterBuilder() {}

  /**
   * Sets the rows' fields, in Spark's DDL: {@code State string, total decimal(10,2), note any}.
   * Without a schema, every name is an untyped field.
   */
  public RouterBuilder schema(String ddl) {
    return step(Stream.of("ddl", ddl));
  }

  /**
   * Sets the rows' fields, each a name and a type. Besides the types of DDL there are {@code
   * number} and {@code timestamp_ms}, which are Hop's BigNumber and Date.
   */
  public RouterBuilder schema(List<Map.Entry<String, String>> fields) {
    Stream<String> cells = fields.stream().flatMap(f -> Stream.of(f.getKey(), f.getValue()));
    return step(Stream.concat(Stream.of("fields"), cells));
  }

  /**
   * Adds a stream. Its condition is Hop XML if it starts with {@code <}, and otherwise Spark SQL.
   */
  public RouterBuilder stream(String name, String condition) {
    return step(Stream.of("stream", name, condition));
  }

  /** Adds the streams of a rules file, a Hop pipeline or a StreamSets export, which is read now. */
  public RouterBuilder rules(Path file) {
    return rules(file, null);
  }

  /** Adds the streams of one step of a pipeline, or with a null {@code step} of its only one. */
  public RouterBuilder rules(Path file, String step) {
    return rules(Native.readRules(file.toString(), step), file.toString(), step);
  }

  /** Adds the streams in the text of such a file. Messages call it {@code origin}. */
  public RouterBuilder rules(String text, String origin, String step) {
    return step(Stream.concat(Stream.of("rules", text, origin), Stream.ofNullable(step)));
  }

  /**
   * Changes one of {@link Router#settings}, or a limit, by its name: {@code set("legacy", true)}.
   */
  public RouterBuilder set(String name, Object value) {
    Parameters.texts(value).forEach(text -> step(Stream.of("set", name, text)));
    return this;
  }

  /** Gives a setting a value, unless {@link #set} or a rules file gives it one. */
  public RouterBuilder setByDefault(String name, Object value) {
    Parameters.texts(value).forEach(text -> step(Stream.of("fallback", name, text)));
    return this;
  }

  /** Whether {@link #set} was called for this setting. */
  public boolean isSet(String name) {
    return steps.stream().anyMatch(step -> step.get(0).equals("set") && step.get(1).equals(name));
  }

  /**
   * Gives <code>${name}</code> a value, which is never read as SQL or XML. A collection or an array
   * is a list, as in <code>id IN (${name})</code>.
   */
  public RouterBuilder parameter(String name, Object value) {
    String verb = Parameters.isList(value) ? "list" : "parameter";
    return step(Stream.concat(Stream.of(verb, name), Parameters.texts(value)));
  }

  /** Lets conditions call a function. The name ignores letter case, and hides a built-in one. */
  public RouterBuilder function(String name, JavaFunction function) {
    step(Stream.concat(Stream.of("function", name), function.signature().stream()));
    functions.add(function);
    return this;
  }

  /** Whether all functions are pure, so that a row may be routed again with the same outcome. */
  public boolean isPure() {
    return functions.stream().allMatch(JavaFunction::isPure);
  }

  /** A builder that starts as this one is now. */
  public RouterBuilder copy() {
    RouterBuilder copy = new RouterBuilder();
    copy.steps.addAll(steps);
    copy.functions.addAll(functions);
    return copy;
  }

  /**
   * Compiles the streams.
   *
   * @throws CompileException if a condition, the schema or a setting is refused
   */
  public Router build() {
    return new Router(copy());
  }

  long compile() {
    String[][] table = steps.stream().map(s -> s.toArray(new String[0])).toArray(String[][]::new);
    return Native.compile(table, functions.toArray(new JavaFunction[0]));
  }

  private RouterBuilder step(Stream<String> cells) {
    steps.add(List.of(cells.map(RouterBuilder::wellFormed).toArray(String[]::new)));
    return this;
  }

  private static String wellFormed(String text) {
    if (RowWriter.hasLoneSurrogate(Objects.requireNonNull(text))) {
      throw new IllegalArgumentException("there is half of a surrogate pair in: " + text);
    }
    return text;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RouterBuilder
        && steps.equals(((RouterBuilder) other).steps)
        && functions.equals(((RouterBuilder) other).functions);
  }

  @Override
  public int hashCode() {
    return steps.hashCode();
  }
}
