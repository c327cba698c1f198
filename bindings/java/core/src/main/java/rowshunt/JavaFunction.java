package rowshunt;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * A function that conditions can call.
 *
 * <pre>{@code
 * JavaFunction.of(List.of("bigint"), "boolean", arguments -> vips.contains(arguments[0]))
 * }</pre>
 */
public final class JavaFunction implements Serializable {
  private static final long serialVersionUID = 1;

  /** A result is held to the defaults of the limits {@code nesting} and {@code value_bytes}. */
  private static final int RESULT_NESTING = 256;

  private static final int RESULT_BYTES = 64 << 20;

  /** The code of a function. Every thread that routes calls it. */
  @FunctionalInterface
  public interface Body extends Serializable {
    /** Any argument may be null. An exception, or a result that does not fit, fails the row. */
    Object call(Object[] arguments) throws Exception;
  }

  private final String[] parameters;
  private final String result;
  private final Body body;
  private final boolean isPure;

  /** Lets copies that were sent to another JVM know each other, which their bodies cannot. */
  private final UUID identity = UUID.randomUUID();

  private JavaFunction(String[] parameters, String result, Body body, boolean isPure) {
    this.parameters = parameters;
    this.result = Objects.requireNonNull(result);
    this.body = Objects.requireNonNull(body);
    this.isPure = isPure;
  }

  /** A function whose types are in Spark's DDL. The type {@code any} takes a value as it is. */
  public static JavaFunction of(List<String> parameters, String result, Body body) {
    return new JavaFunction(parameters.toArray(new String[0]), result, body, false);
  }

  /**
   * A copy that promises that its result depends on its arguments alone, so calls can be shared.
   */
  public JavaFunction pure() {
    return new JavaFunction(parameters, result, body, true);
  }

  boolean isPure() {
    return isPure;
  }

  List<String> signature() {
    List<String> signature = new ArrayList<>(List.of(isPure ? "pure" : "impure", result));
    signature.addAll(List.of(parameters));
    return signature;
  }

  /** The native library calls this. */
  byte[] call(byte[] arguments) {
    RowWriter out = new RowWriter(1);
    try {
      Object value = body.call(((List<?>) Slot.read(arguments)).toArray());
      new ObjectWriter(out, RESULT_NESTING, RESULT_BYTES).write(0, value);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      out.reset();
      out.putUnreadable(e.toString());
    }
    return Arrays.copyOf(out.bytes(), out.size());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof JavaFunction && identity.equals(((JavaFunction) other).identity);
  }

  @Override
  public int hashCode() {
    return identity.hashCode();
  }
}
