package rowshunt;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.Date;
import java.util.Map;
import java.util.UUID;

/** Writes Java's objects as SQL's values. An object that has no such value fails its row. */
final class ObjectWriter {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1000;

  private final RowWriter out;
  private final int nesting;
  private final int recordBytes;

  ObjectWriter(RowWriter out, int nesting, int recordBytes) {
    this.out = out;
    this.nesting = nesting;
    this.recordBytes = recordBytes;
  }

  /** Writes the next field, which is the one at {@code field} among those that are read. */
  void write(int field, Object value) {
    if (writeCommon(value)) {
      return;
    }
    try {
      writeOther(value, 0);
    } catch (Unreadable e) {
      out.rewind(field);
      out.putUnreadable(e.getMessage());
    } catch (ArithmeticException e) {
      out.rewind(field);
      out.putUnreadable("it is out of range");
    }
  }

  /** The commonest classes are apart, so that the JIT compiler inlines them. */
  private boolean writeCommon(Object value) {
    if (value instanceof String) {
      out.putString((String) value);
    } else if (value instanceof Long) {
      out.putLong((Long) value);
    } else if (value instanceof Double) {
      out.putDouble((Double) value);
    } else if (value instanceof Integer) {
      out.putLong((Integer) value);
    } else if (value == null) {
      out.putNull();
    } else {
      return false;
    }
    return true;
  }

  private void writeOther(Object value, int depth) {
    if (value instanceof LocalDate) {
      out.putDate(Math.toIntExact(((LocalDate) value).toEpochDay()));
    } else if (value instanceof Boolean) {
      out.putBoolean((Boolean) value);
    } else if (value instanceof BigDecimal) {
      out.putDecimal((BigDecimal) value);
    } else if (value instanceof BigInteger) {
      out.putDecimal(new BigDecimal((BigInteger) value));
    } else if (value instanceof Short || value instanceof Byte) {
      out.putLong(((Number) value).longValue());
    } else if (value instanceof Float) {
      out.putDouble((Float) value);
    } else if (value instanceof byte[]) {
      out.putBinary((byte[]) value);
    } else if (value instanceof CharSequence
        || value instanceof Character
        || value instanceof UUID) {
      out.putString(value.toString());
    } else if (value instanceof Enum) {
      out.putString(((Enum<?>) value).name());
    } else if (!writeTime(value)) {
      writeParts(value, depth);
    }
  }

  private boolean writeTime(Object value) {
    if (value instanceof Instant) {
      out.putTimestamp(micros((Instant) value));
    } else if (value instanceof LocalDateTime) {
      out.putLocalTimestamp(micros(((LocalDateTime) value).toInstant(ZoneOffset.UTC)));
    } else if (value instanceof OffsetDateTime) {
      out.putTimestamp(micros(((OffsetDateTime) value).toInstant()));
    } else if (value instanceof ZonedDateTime) {
      out.putTimestamp(micros(((ZonedDateTime) value).toInstant()));
    } else if (value instanceof java.sql.Date) {
      out.putDate(Math.toIntExact(((java.sql.Date) value).toLocalDate().toEpochDay()));
    } else if (value instanceof Date && !(value instanceof java.sql.Time)) {
      out.putTimestamp(micros(((Date) value).toInstant()));
    } else if (value instanceof Duration) {
      Duration duration = (Duration) value;
      out.putInterval(0, 0, micros(duration.getSeconds(), duration.getNano()));
    } else if (value instanceof Period) {
      Period period = (Period) value;
      out.putInterval(Math.toIntExact(period.toTotalMonths()), period.getDays(), 0);
    } else {
      return false;
    }
    return true;
  }

  private void writeParts(Object value, int depth) {
    if (value instanceof Map) {
      Object[] entries = ((Map<?, ?>) value).entrySet().toArray();
      int begun = out.beginMap(entries.length);
      for (Object entry : entries) {
        writePart(((Map.Entry<?, ?>) entry).getKey(), depth);
        writePart(((Map.Entry<?, ?>) entry).getValue(), depth);
      }
      out.end(begun);
    } else if (value instanceof Collection) {
      writeParts(((Collection<?>) value).toArray(), depth);
    } else if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      int begun = out.beginArray(length);
      for (int at = 0; at < length; at++) {
        writePart(Array.get(value, at), depth);
      }
      out.end(begun);
    } else {
      throw new Unreadable("SQL has no type for a " + value.getClass().getName());
    }
  }

  /** The two limits also stop a collection that holds itself, or one part very many times. */
  private void writePart(Object part, int depth) {
    if (depth >= nesting) {
      throw new Unreadable("the limit nesting (" + nesting + ") is exceeded");
    } else if (out.size() > recordBytes) {
      throw new Unreadable("the limit record_bytes (" + recordBytes + ") is exceeded");
    } else if (!writeCommon(part)) {
      writeOther(part, depth + 1);
    }
  }

  static long micros(Instant instant) {
    return micros(instant.getEpochSecond(), instant.getNano());
  }

  private static long micros(long seconds, int nanos) {
    return Math.addExact(Math.multiplyExact(seconds, MICROS_PER_SECOND), nanos / NANOS_PER_MICRO);
  }

  private static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unreadable(String reason) {
      super(reason, null, false, false);
    }
  }
}
