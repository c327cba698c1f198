package rowshunt.spark;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeArrayWriter;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import rowshunt.Outcome;
import rowshunt.Router;
import rowshunt.RowWriter;
import rowshunt.Vm;

/**
 * Gives the rows of one task their tags. This class is public only because generated code calls it.
 */
public final class Tagger {
  /** The words of mask that are remembered: 32 KiB, which stay in the processor's cache. */
  private static final int REMEMBERED_WORDS = 4096;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final UTF8String DEFAULT = UTF8String.fromString("default");
  private static final UTF8String FAILED = UTF8String.fromString("failed");

  private final Vm vm;
  private final UTF8String[] names;
  private final int words;
  private final UnsafeRowWriter scratch = new UnsafeRowWriter(0);
  private final UnsafeArrayWriter arrayWriter = new UnsafeArrayWriter(scratch, Long.BYTES);

  /** Rows mostly fall into few sets of streams, so the tags of recent masks are kept by hash. */
  private final InternalRow[] knownTags;

  private final long[] knownMasks;

  Tagger(Router router, Instant now) {
    vm = router.vm();
    vm.setNow(now);
    names = router.streams().stream().map(UTF8String::fromString).toArray(UTF8String[]::new);
    words = names.length / Long.SIZE + 1;
    knownTags = new InternalRow[Math.max(1, Integer.highestOneBit(REMEMBERED_WORDS / words))];
    knownMasks = new long[knownTags.length * words];
  }

  /** Starts a row. */
  public RowWriter newRow() {
    return vm.newRow();
  }

  /** The row's streams, and the reason if it failed. */
  public InternalRow tags(RowWriter row) {
    Outcome outcome = vm.route(row);
    if (outcome.isFailed()) {
      return build(outcome);
    }
    long hash = 0;
    for (int at = 0; at < words; at++) {
      long mixed = hash ^ outcome.word(at);
      hash = (mixed ^ mixed >>> Integer.SIZE) * GOLDEN_RATIO;
    }
    int slot = (int) (hash >>> 48) & (knownTags.length - 1);
    boolean isKnown = knownTags[slot] != null;
    for (int at = 0; at < words; at++) {
      isKnown &= knownMasks[slot * words + at] == outcome.word(at);
      knownMasks[slot * words + at] = outcome.word(at);
    }
    if (!isKnown) {
      knownTags[slot] = build(outcome);
    }
    return knownTags[slot];
  }

  private InternalRow build(Outcome outcome) {
    List<UTF8String> streams = new ArrayList<>();
    for (int at = outcome.nextMatch(0); at >= 0; at = outcome.nextMatch(at + 1)) {
      streams.add(names[at]);
    }
    if (outcome.isFailed() || streams.isEmpty()) {
      streams.add(outcome.isFailed() ? FAILED : DEFAULT);
    }
    UTF8String reason = UTF8String.fromString(outcome.reason());
    return new GenericInternalRow(new Object[] {array(streams), reason});
  }

  /** Spark copies an array of its own layout in one piece, and any other element by element. */
  private UnsafeArrayData array(List<UTF8String> streams) {
    scratch.reset();
    arrayWriter.initialize(streams.size());
    for (int at = 0; at < streams.size(); at++) {
      arrayWriter.write(at, streams.get(at));
    }
    UnsafeArrayData written = new UnsafeArrayData();
    written.pointTo(scratch.getBuffer(), Platform.BYTE_ARRAY_OFFSET, scratch.totalSize());
    return written.copy();
  }
}
