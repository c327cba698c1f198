package rowshunt;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Routes rows, one at a time. Each thread needs its own.
 *
 * <p>A row that cannot be read or evaluated is no exception: its {@link Outcome} has the failures.
 */
public final class Vm implements AutoCloseable {
  private static final int IDLE = 0;
  private static final int BUSY = 1;
  private static final int CLOSED = 2;
  private static final long[] NO_WORDS = {};

  private final Router router;
  private final long handle;
  private final Cleaner.Cleanable cleanable;
  private final int[] positions;
  private final int maskBytes;
  private final RowWriter writer;
  private final ObjectWriter objects;
  private final KeyMatcher keys;

  /** Only a call that has changed this from idle to busy uses the handle or the buffer. */
  private final AtomicInteger state = new AtomicInteger(IDLE);

  /** The native library reads a row from this buffer, and writes the mask in front of the row. */
  private ByteBuffer buffer;

  private long address;

  Vm(Router router, long handle) {
    this.router = router;
    this.handle = handle;
    cleanable = Native.CLEANER.register(this, () -> Native.freeVm(handle));
    positions = router.positions();
    maskBytes = Math.max(1, (router.streams().size() + Long.SIZE - 1) / Long.SIZE) * Long.BYTES;
    writer = new RowWriter(positions.length);
    objects = new ObjectWriter(writer, router.nestingLimit, router.recordBytesLimit);
    keys = new KeyMatcher(router.fields());
    allocate(maskBytes + writer.bytes().length);
  }

  /** The router that this VM runs. */
  public Router router() {
    return router;
  }

  /** Routes a row whose values are in the schema's order. */
  public Outcome route(Object[] row) {
    int width = positions.length == 0 ? 0 : positions[positions.length - 1] + 1;
    if (row.length < width) {
      throw new IllegalArgumentException("a row needs " + width + " values, not " + row.length);
    }
    enter();
    try {
      writer.reset();
      for (int field = 0; field < positions.length; field++) {
        objects.write(field, row[positions[field]]);
      }
      return routePacked(writer);
    } finally {
      leave();
    }
  }

  /** Routes a row whose keys name its fields, in any letter case. A missing key is NULL. */
  public Outcome route(Map<?, ?> row) {
    enter();
    try {
      writer.reset();
      keys.write(row, writer, objects);
      return routePacked(writer);
    } finally {
      leave();
    }
  }

  /** Routes the row that was put into the result of {@link #newRow}. */
  public Outcome route(RowWriter row) {
    if (row != writer || !row.isComplete()) {
      throw new IllegalArgumentException(
          "the row must come from this VM, and have a value for each of " + router.fields());
    }
    enter();
    try {
      return routePacked(row);
    } finally {
      leave();
    }
  }

  /** Starts a row that is given value by value. */
  public RowWriter newRow() {
    writer.reset();
    return writer;
  }

  /** Routes one JSON object, in UTF-8. */
  public Outcome routeJson(byte[] json) {
    return routeJson(json, 0, json.length);
  }

  /** Routes the JSON object that is in a part of an array. */
  public Outcome routeJson(byte[] json, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, json.length);
    enter();
    try {
      fill(json, offset, length);
      return outcome(Native.routeJson(handle, address, length));
    } finally {
      leave();
    }
  }

  /** Fixes {@code now()} for the rows to come; null goes back to the setting, or to the clock. */
  public void setNow(Instant now) {
    enter();
    try {
      Native.setNow(handle, now != null, now == null ? 0 : ObjectWriter.micros(now));
    } finally {
      leave();
    }
  }

  /** Frees the VM's native memory. */
  @Override
  public void close() {
    if (state.compareAndExchange(IDLE, CLOSED) == BUSY) {
      throw new IllegalStateException("the VM cannot be closed while it routes a row");
    }
    cleanable.clean();
  }

  private void enter() {
    router.checkOpen();
    int found = state.compareAndExchange(IDLE, BUSY);
    if (found != IDLE) {
      throw new IllegalStateException(
          found == CLOSED ? "the VM is closed" : "the VM is in use: each thread needs its own");
    }
  }

  private void leave() {
    state.setRelease(IDLE);
    // Until here, neither the handle, the buffer nor the router's functions may be collected.
    Reference.reachabilityFence(this);
  }

  private Outcome routePacked(RowWriter row) {
    int length = row.size();
    fill(row.bytes(), 0, length);
    return outcome(Native.route(handle, address, length));
  }

  private void fill(byte[] bytes, int offset, int length) {
    if (length > buffer.capacity() - maskBytes) {
      allocate(Math.max(Math.addExact(maskBytes, length), 2 * buffer.capacity()));
    }
    buffer.position(maskBytes).put(bytes, offset, length);
  }

  private void allocate(int capacity) {
    ByteBuffer larger = ByteBuffer.allocateDirect(capacity).order(ByteOrder.LITTLE_ENDIAN);
    address = Native.address(larger);
    buffer = larger;
  }

  private Outcome outcome(int failureCount) {
    long[] laterWords = maskBytes == Long.BYTES ? NO_WORDS : new long[maskBytes / Long.BYTES - 1];
    for (int at = 0; at < laterWords.length; at++) {
      laterWords[at] = buffer.getLong((at + 1) * Long.BYTES);
    }
    List<Failure> failures = failureCount == 0 ? List.of() : failures();
    return new Outcome(router.streams(), buffer.getLong(0), laterWords, failures);
  }

  private List<Failure> failures() {
    List<Failure> failures = new ArrayList<>();
    for (String[] failure : Native.failures(handle)) {
      failures.add(new Failure(Integer.parseInt(failure[0]), failure[1], failure[2]));
    }
    return List.copyOf(failures);
  }
}
