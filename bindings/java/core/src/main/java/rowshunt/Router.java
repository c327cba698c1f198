package rowshunt;

import java.io.Serializable;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Compiled streams. Any number of threads may share a router, each with a {@link Vm} of its own.
 *
 * <pre>{@code
 * try (Router router = Router.builder().stream("california", "State like 'CA'").build();
 *     Vm vm = router.vm()) {
 *   vm.route(Map.of("State", "CA")).matched(); // [california]
 * }
 * }</pre>
 *
 * <p>A router is serialized as its source and settings, and compiled again when it is read.
 */
public final class Router implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1;

  private final RouterBuilder source;
  private final transient long handle;
  private final transient Cleaner.Cleanable cleanable;
  private final transient List<String> streams;
  private final transient List<String> conditions;
  private final transient List<String> fields;
  private final transient int[] positions;
  private final transient List<String> warnings;
  final transient int nestingLimit;
  final transient int recordBytesLimit;
  private transient volatile boolean isClosed;

  Router(RouterBuilder source) {
    this.source = source;
    long compiled = source.compile();
    handle = compiled;
    cleanable = Native.CLEANER.register(this, () -> Native.freeRouter(compiled));
    String[][] description = Native.describe(compiled);
    Reference.reachabilityFence(this);
    streams = List.of(description[0]);
    conditions = List.of(description[1]);
    fields = List.of(description[2]);
    positions = Arrays.stream(description[3]).mapToInt(Integer::parseInt).toArray();
    warnings = List.of(description[4]);
    nestingLimit = Integer.parseInt(description[5][0]);
    recordBytesLimit = Integer.parseInt(description[5][1]);
  }

  /** Starts a router. */
  public static RouterBuilder builder() {
    return new RouterBuilder();
  }

  /** The name of each setting of {@link RouterBuilder#set}, with what it does. */
  public static Map<String, String> settings() {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String[] setting : Native.settings()) {
      settings.put(setting[0], setting[1]);
    }
    return Collections.unmodifiableMap(settings);
  }

  /** A builder with this router's source and settings, to compile for another schema. */
  public RouterBuilder toBuilder() {
    checkOpen();
    return source.copy();
  }

  /** Makes the means of routing rows on one thread. */
  public synchronized Vm vm() {
    checkOpen();
    return new Vm(this, Native.newVm(handle));
  }

  /** The streams' names. A stream's position here is its position in an {@link Outcome}. */
  public List<String> streams() {
    return streams;
  }

  /** The source of each stream's condition. */
  public List<String> conditions() {
    return conditions;
  }

  /** The names of the fields that the conditions read, in the schema's order. */
  public List<String> fields() {
    return fields;
  }

  /** The position in the schema of each of {@link #fields}. */
  public int[] positions() {
    return positions.clone();
  }

  /** What compiled but is probably not meant, with the source marked. */
  public List<String> warnings() {
    return warnings;
  }

  /** Frees the compiled code, once its VMs are closed too. They route no more rows. */
  @Override
  public synchronized void close() {
    isClosed = true;
    cleanable.clean();
  }

  @Override
  public String toString() {
    return "Router" + streams;
  }

  void checkOpen() {
    if (isClosed) {
      throw new IllegalStateException("the router is closed");
    }
  }

  private Object writeReplace() {
    checkOpen();
    return this;
  }

  private Object readResolve() {
    return source.build();
  }
}
