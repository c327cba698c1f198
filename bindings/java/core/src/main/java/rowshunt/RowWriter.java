package rowshunt;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Takes a row value by value, for an engine that has a row layout of its own.
 *
 * <p>Get one from {@link Vm#newRow}, put a value for each of {@link Router#fields} in order, and
 * give it to {@link Vm#route(RowWriter)}.
 */
public final class RowWriter {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int MOST_DIGITS = 38;

  private final int slotBytes;
  private byte[] bytes;

  /** Where the next slot goes. */
  private int cursor;

  /** Where the next contents go, and so the size of the row. */
  private int end;

  RowWriter(int slots) {
    slotBytes = slots * Slot.BYTES;
    bytes = new byte[slotBytes + 256];
    reset();
  }

  /** Puts NULL. */
  public void putNull() {
    slot(Slot.NULL, 0, 0);
  }

  /** Puts a boolean. */
  public void putBoolean(boolean value) {
    slot(Slot.BOOLEAN, 0, value ? 1 : 0);
  }

  /** Puts an integer of any width, or the months or microseconds of a field of an interval type. */
  public void putLong(long value) {
    slot(Slot.INTEGER, 0, value);
  }

  /** Puts a double or a float. */
  public void putDouble(double value) {
    slot(Slot.REAL, 0, Double.doubleToRawLongBits(value));
  }

  /**
   * Puts the decimal whose digits are {@code unscaled}, with {@code scale} of them after the point.
   */
  public void putDecimal(long unscaled, int scale) {
    wide(Slot.DECIMAL, scale, unscaled, unscaled >> 63);
  }

  /** Puts a decimal, or the nearest double if it has more than 38 digits. */
  public void putDecimal(BigDecimal value) {
    BigDecimal exact = fitsDecimal(value) ? value : value.stripTrailingZeros();
    if (fitsDecimal(exact)) {
      int scale = Math.max(exact.scale(), 0);
      BigInteger digits = exact.setScale(scale).unscaledValue();
      wide(Slot.DECIMAL, scale, digits.longValue(), digits.shiftRight(Long.SIZE).longValue());
    } else {
      putDouble(value.doubleValue());
    }
  }

  /** Puts text. Half of a surrogate pair fails the row. */
  public void putString(String text) {
    int length = text.length();
    if (length <= Long.BYTES && putShortAscii(text)) {
      return;
    }
    if (hasLoneSurrogate(text)) {
      putUnreadable("it has half of a surrogate pair");
    } else {
      byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
      contents(Slot.TEXT, utf8, 0, utf8.length);
    }
  }

  /** Puts text. Bytes that are not UTF-8 fail the row. */
  public void putUtf8(byte[] utf8, int offset, int length) {
    if (length >= 0 && length <= Long.BYTES && offset <= utf8.length - Long.BYTES) {
      shortText((long) LONGS.get(utf8, offset), length);
    } else {
      contents(Slot.TEXT, utf8, offset, length);
    }
  }

  /** Puts bytes. */
  public void putBinary(byte[] value) {
    contents(Slot.BINARY, value, 0, value.length);
  }

  /** Puts a date, as days since 1970. */
  public void putDate(int days) {
    slot(Slot.DATE, 0, days);
  }

  /**
   * Puts an instant, as microseconds since 1970. A {@code timestamp_ntz} is counted as if in UTC.
   */
  public void putTimestamp(long micros) {
    slot(Slot.TIMESTAMP, 0, micros);
  }

  /** Puts an interval that mixes months, days and time. */
  public void putInterval(int months, int days, long micros) {
    wide(Slot.INTERVAL, 0, Integer.toUnsignedLong(months) | (long) days << 32, micros);
  }

  /** Fails the row, for a reason such as "it is encrypted". */
  public void putUnreadable(String reason) {
    byte[] utf8 = reason.getBytes(StandardCharsets.UTF_8);
    contents(Slot.UNREADABLE, utf8, 0, utf8.length);
  }

  /** Starts an array. Put its elements, and then give the result to {@link #end}. */
  public int beginArray(int size) {
    return begin(Slot.ARRAY, size);
  }

  /** Starts a map. Put each key and its value, and then give the result to {@link #end}. */
  public int beginMap(int size) {
    return begin(Slot.MAP, Math.multiplyExact(2, size));
  }

  /** Starts a struct. Put its members in order, and then give the result to {@link #end}. */
  public int beginStruct(int size) {
    return begin(Slot.STRUCT, size);
  }

  /** Ends an array, map or struct. */
  public void end(int begun) {
    cursor = begun;
  }

  void putLocalTimestamp(long micros) {
    slot(Slot.LOCAL_TIMESTAMP, 0, micros);
  }

  void reset() {
    cursor = 0;
    end = slotBytes;
  }

  /** Goes back to the slot of a field, to write it again. */
  void rewind(int field) {
    cursor = field * Slot.BYTES;
  }

  boolean isComplete() {
    return cursor == slotBytes;
  }

  byte[] bytes() {
    return bytes;
  }

  int size() {
    return end;
  }

  static boolean hasLoneSurrogate(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))) {
        return text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE);
      }
    }
    return false;
  }

  private static boolean fitsDecimal(BigDecimal value) {
    return value.scale() <= MOST_DIGITS
        && value.precision() - (long) Math.min(value.scale(), 0) <= MOST_DIGITS;
  }

  /** Codes and names are mostly short, and this spares them an array of their own. */
  private boolean putShortAscii(String text) {
    long packed = 0;
    int seen = 0;
    for (int at = text.length() - 1; at >= 0; at--) {
      char c = text.charAt(at);
      packed = packed << Byte.SIZE | c;
      seen |= c;
    }
    if (seen < 0x80) {
      shortText(packed, text.length());
    }
    return seen < 0x80;
  }

  private void shortText(long packed, int length) {
    int start = reserve(Long.BYTES);
    LONGS.set(bytes, start, packed);
    slot(Slot.TEXT, length, start);
  }

  private int begin(int kind, int slots) {
    int first = reserve(Math.multiplyExact(slots, Slot.BYTES));
    // A slot that is not written must not keep what an earlier row left there.
    Arrays.fill(bytes, first, end, (byte) -1);
    slot(kind, slots, first);
    int begun = cursor;
    cursor = first;
    return begun;
  }

  private void wide(int kind, int length, long low, long high) {
    int start = reserve(2 * Long.BYTES);
    LONGS.set(bytes, start, low);
    LONGS.set(bytes, start + Long.BYTES, high);
    slot(kind, length, start);
  }

  private void contents(int kind, byte[] source, int offset, int length) {
    int start = reserve(length);
    System.arraycopy(source, offset, bytes, start, length);
    slot(kind, length, start);
  }

  private void slot(int kind, int length, long payload) {
    LONGS.set(bytes, cursor, kind | (long) length << 32);
    LONGS.set(bytes, cursor + Long.BYTES, payload);
    cursor += Slot.BYTES;
  }

  private int reserve(int length) {
    if (length < 0) {
      throw new IllegalArgumentException("a size is negative");
    }
    int start = end;
    int needed = Math.addExact(start, length);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
    }
    end = needed;
    return start;
  }
}
