package rowshunt;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The form in which values cross to the native library and back.
 *
 * <p>A slot is a 32-bit kind, a 32-bit length and a 64-bit payload, all little-endian. A row is a
 * slot for each field that is read, followed by whatever does not fit in a payload. For such a
 * value the payload is an offset from the start of the row.
 */
final class Slot {
  static final int BYTES = 16;

  static final int NULL = 0;
  static final int BOOLEAN = 1;
  static final int INTEGER = 2;
  static final int REAL = 3;

  /** The length is the scale, and the offset leads to the digits as a 128-bit integer. */
  static final int DECIMAL = 4;

  static final int TEXT = 5;
  static final int BINARY = 6;

  /** The payload is days since 1970. */
  static final int DATE = 7;

  /** The payload is microseconds since 1970. */
  static final int TIMESTAMP = 8;

  /** The payload is a time without a zone, counted as if in UTC. */
  static final int LOCAL_TIMESTAMP = 9;

  /** The offset leads to 32 bits of months, 32 of days and 64 of microseconds. */
  static final int INTERVAL = 10;

  /** The offset leads to as many slots as the length says. */
  static final int ARRAY = 11;

  /** As an array, in which keys and values alternate. */
  static final int MAP = 12;

  static final int STRUCT = 13;

  /** As text, which says why there is no value. */
  static final int UNREADABLE = 14;

  private Slot() {}

  /** The value of the first slot that the native library packed. */
  static Object read(byte[] packed) {
    return read(ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN), 0);
  }

  private static Object read(ByteBuffer packed, int at) {
    int kind = packed.getInt(at);
    int length = packed.getInt(at + 4);
    long payload = packed.getLong(at + 8);
    int offset = (int) payload;
    switch (kind) {
      case NULL:
        return null;
      case BOOLEAN:
        return payload != 0;
      case INTEGER:
        return payload;
      case REAL:
        return Double.longBitsToDouble(payload);
      case DECIMAL:
        ByteBuffer digits = ByteBuffer.allocate(2 * Long.BYTES);
        digits.putLong(packed.getLong(offset + 8)).putLong(packed.getLong(offset));
        return new BigDecimal(new BigInteger(digits.array()), length);
      case TEXT:
        return new String(packed.array(), offset, length, StandardCharsets.UTF_8);
      case BINARY:
        return Arrays.copyOfRange(packed.array(), offset, offset + length);
      case DATE:
        return LocalDate.ofEpochDay(payload);
      case TIMESTAMP:
        return Instant.EPOCH.plus(payload, ChronoUnit.MICROS);
      case LOCAL_TIMESTAMP:
        return LocalDateTime.ofEpochSecond(0, 0, ZoneOffset.UTC).plus(payload, ChronoUnit.MICROS);
      case INTERVAL:
        return interval(
            packed.getInt(offset), packed.getInt(offset + 4), packed.getLong(offset + 8));
      case ARRAY:
        List<Object> items = new ArrayList<>(length);
        for (int item = 0; item < length; item++) {
          items.add(read(packed, offset + item * BYTES));
        }
        return items;
      case MAP:
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int key = offset; key < offset + length * BYTES; key += 2 * BYTES) {
          entries.put(read(packed, key), read(packed, key + BYTES));
        }
        return entries;
      default:
        throw new IllegalStateException("there is no kind " + kind);
    }
  }

  private static Object interval(int months, int days, long micros) {
    if (months == 0) {
      return Duration.ofDays(days).plus(micros, ChronoUnit.MICROS);
    } else if (micros == 0) {
      return Period.of(0, months, days);
    }
    throw new IllegalArgumentException("Java has no class for an interval of both months and time");
  }
}
