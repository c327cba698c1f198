package rowshunt;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the values of parameters and settings as the texts that rowshunt reads. */
final class Parameters {
  /** Any double has fewer places. Beyond them, an exponent keeps a BigDecimal's text short. */
  private static final int MOST_PLACES = 400;

  /** The classes whose own text will do. */
  private static final List<Class<?>> PLAIN =
      List.of(
          CharSequence.class,
          Character.class,
          Boolean.class,
          Number.class,
          UUID.class,
          Instant.class,
          LocalDate.class,
          LocalDateTime.class,
          ZoneId.class,
          java.sql.Date.class);

  private Parameters() {}

  static boolean isList(Object value) {
    return value instanceof Collection || value.getClass().isArray() && !(value instanceof byte[]);
  }

  /** The text of each item of a list, or of the one value. */
  static Stream<String> texts(Object value) {
    if (!isList(value)) {
      return Stream.of(text(value));
    }
    Object items = value instanceof Collection ? ((Collection<?>) value).toArray() : value;
    return IntStream.range(0, Array.getLength(items)).mapToObj(at -> text(Array.get(items, at)));
  }

  private static String text(Object value) {
    if (value instanceof Double || value instanceof Float) {
      boolean isFinite = Double.isFinite(((Number) value).doubleValue());
      return isFinite ? text(new BigDecimal(value.toString()).stripTrailingZeros()) : "" + value;
    } else if (value instanceof BigDecimal) {
      BigDecimal number = (BigDecimal) value;
      return Math.abs((long) number.scale()) > MOST_PLACES ? "" + number : number.toPlainString();
    } else if (PLAIN.stream().anyMatch(type -> type.isInstance(value))) {
      return value.toString();
    } else if (value instanceof Enum) {
      return ((Enum<?>) value).name();
    } else if (value instanceof OffsetDateTime) {
      return ((OffsetDateTime) value).toInstant().toString();
    } else if (value instanceof ZonedDateTime) {
      return ((ZonedDateTime) value).toInstant().toString();
    } else if (value instanceof Date && !(value instanceof java.sql.Time)) {
      return ((Date) value).toInstant().toString();
    }
    String found = value == null ? "null" : "a " + value.getClass().getName();
    throw new IllegalArgumentException(
        "a value must be text, a number, a boolean, a date or a time, not " + found);
  }
}
