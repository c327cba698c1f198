package rowshunt.hop;

import java.math.BigDecimal;
import java.util.Date;
import java.util.Map;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.exception.HopValueException;
import org.apache.hop.core.row.IValueMeta;
import rowshunt.RowWriter;

/** Reads one field through Hop's own getters, which undo lazy conversion and indexing, and trim. */
final class FieldReader {
  private static final Map<Integer, String> TYPES =
      Map.of(
          IValueMeta.TYPE_STRING, "string",
          IValueMeta.TYPE_INTEGER, "bigint",
          IValueMeta.TYPE_NUMBER, "double",
          IValueMeta.TYPE_BIGNUMBER, "number",
          IValueMeta.TYPE_DATE, "timestamp_ms",
          IValueMeta.TYPE_TIMESTAMP, "timestamp",
          IValueMeta.TYPE_BOOLEAN, "boolean",
          IValueMeta.TYPE_BINARY, "binary");

  private final IValueMeta field;
  private final int type;
  private final int position;
  private final boolean refusesBlanks;

  /** {@code tellsNull} says that a condition in Hop XML treats null apart from other text. */
  FieldReader(IValueMeta field, int position, boolean tellsNull) throws HopException {
    if (!TYPES.containsKey(field.getType())) {
      throw new HopException(
          "Conditions cannot read `%s`, which is of the type %s: convert it to a String first"
              .formatted(field.getName(), field.getTypeDesc()));
    }
    // Padding is for writing files, and no part of the value.
    this.field = field.clone();
    this.field.setOutputPaddingEnabled(false);
    this.position = position;
    type = field.getType();
    refusesBlanks = tellsNull && field.getTrimType() != IValueMeta.TRIM_TYPE_NONE;
  }

  /** A field's name and type, for rowshunt's schema. */
  static Map.Entry<String, String> declaration(IValueMeta field) {
    return Map.entry(String.valueOf(field.getName()), TYPES.getOrDefault(field.getType(), "any"));
  }

  void put(Object[] row, RowWriter out) {
    try {
      Object stored = row[position];
      Object value =
          type == IValueMeta.TYPE_STRING
              ? field.getString(stored)
              : field.convertToNormalStorageType(stored);
      if (value == null) {
        out.putNull();
      } else if (refusesBlanks && "".equals(value) && !field.isNull(stored)) {
        out.putUnreadable(
            "it is only white space, which Hop trims to empty text but does not take for null");
      } else {
        put(value, out);
      }
    } catch (HopValueException e) {
      out.putUnreadable(e.getSuperMessage().strip());
    } catch (ClassCastException | ArithmeticException e) {
      out.putUnreadable("its value does not fit its type " + field.getTypeDesc());
    }
  }

  private void put(Object value, RowWriter out) {
    switch (type) {
      case IValueMeta.TYPE_STRING -> out.putString((String) value);
      case IValueMeta.TYPE_INTEGER -> out.putLong((Long) value);
      case IValueMeta.TYPE_NUMBER -> out.putDouble((Double) value);
      case IValueMeta.TYPE_BIGNUMBER -> out.putDecimal((BigDecimal) value);
      case IValueMeta.TYPE_BOOLEAN -> out.putBoolean((Boolean) value);
      case IValueMeta.TYPE_BINARY -> out.putBinary((byte[]) value);
      default -> {
        long micros = Math.multiplyExact(((Date) value).getTime(), 1000L);
        if (type == IValueMeta.TYPE_TIMESTAMP && value instanceof java.sql.Timestamp finer) {
          micros += finer.getNanos() / 1000 % 1000;
        }
        out.putTimestamp(micros);
      }
    }
  }
}
