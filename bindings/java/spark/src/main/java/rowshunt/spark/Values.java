package rowshunt.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import rowshunt.RowWriter;

/** Writes Spark's internal values. This class is public only because generated code calls it. */
public final class Values {
  private Values() {}

  /** Writes text straight from Spark's bytes. */
  public static void putText(RowWriter out, UTF8String text) {
    Object base = text.getBaseObject();
    if (base instanceof byte[]) {
      int offset = (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      out.putUtf8((byte[]) base, offset, text.numBytes());
    } else {
      out.putUtf8(text.getBytes(), 0, text.numBytes());
    }
  }

  /** Writes a value of any type. */
  public static void put(RowWriter out, Object value, DataType type) {
    if (value == null) {
      out.putNull();
    } else if (value instanceof UTF8String) {
      putText(out, (UTF8String) value);
    } else if (value instanceof Decimal) {
      putDecimal(out, (Decimal) value);
    } else if (value instanceof Boolean) {
      out.putBoolean((Boolean) value);
    } else if (value instanceof Double || value instanceof Float) {
      out.putDouble(((Number) value).doubleValue());
    } else if (type instanceof DateType) {
      out.putDate((Integer) value);
    } else if (isTimestamp(type)) {
      out.putTimestamp((Long) value);
    } else if (value instanceof Number) {
      out.putLong(((Number) value).longValue());
    } else if (value instanceof byte[]) {
      out.putBinary((byte[]) value);
    } else if (value instanceof CalendarInterval) {
      CalendarInterval interval = (CalendarInterval) value;
      out.putInterval(interval.months, interval.days, interval.microseconds);
    } else if (value instanceof ArrayData) {
      putArray(out, (ArrayData) value, ((ArrayType) type).elementType());
    } else if (value instanceof MapData) {
      putMap(out, (MapData) value, (MapType) type);
    } else {
      putStruct(out, (InternalRow) value, ((StructType) type).fields());
    }
  }

  static boolean isTimestamp(DataType type) {
    return type instanceof TimestampType || type instanceof TimestampNTZType;
  }

  private static void putDecimal(RowWriter out, Decimal value) {
    if (value.precision() <= Decimal.MAX_LONG_DIGITS() && value.scale() >= 0) {
      out.putDecimal(value.toUnscaledLong(), value.scale());
    } else {
      out.putDecimal(value.toJavaBigDecimal());
    }
  }

  private static void putArray(RowWriter out, ArrayData array, DataType element) {
    int begun = out.beginArray(array.numElements());
    for (int at = 0; at < array.numElements(); at++) {
      putElement(out, array, at, element);
    }
    out.end(begun);
  }

  private static void putMap(RowWriter out, MapData map, MapType type) {
    int begun = out.beginMap(map.numElements());
    for (int at = 0; at < map.numElements(); at++) {
      putElement(out, map.keyArray(), at, type.keyType());
      putElement(out, map.valueArray(), at, type.valueType());
    }
    out.end(begun);
  }

  private static void putStruct(RowWriter out, InternalRow struct, StructField[] members) {
    int begun = out.beginStruct(members.length);
    for (int at = 0; at < members.length; at++) {
      putElement(out, struct, at, members[at].dataType());
    }
    out.end(begun);
  }

  private static void putElement(RowWriter out, SpecializedGetters parts, int at, DataType type) {
    put(out, parts.isNullAt(at) ? null : parts.get(at, type), type);
  }
}
