package rowshunt.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** Spark's types in rowshunt's DDL, and the ones that conditions cannot read. */
final class Types {
  private static final String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";
  private static final Pattern CHAR = Pattern.compile("\\bchar\\(");
  private static final Set<DataType> PLAIN =
      Set.of(
          DataTypes.BinaryType,
          DataTypes.BooleanType,
          DataTypes.CalendarIntervalType,
          DataTypes.DateType,
          DataTypes.NullType,
          DataTypes.StringType,
          DataTypes.TimestampNTZType,
          DataTypes.TimestampType);

  private Types() {}

  /** A type that conditions cannot read is written as {@code any}; see {@link #obstacle}. */
  static String ddl(DataType type) {
    if (type instanceof ArrayType) {
      return "array<" + ddl(((ArrayType) type).elementType()) + ">";
    } else if (type instanceof MapType) {
      MapType map = (MapType) type;
      return "map<" + ddl(map.keyType()) + "," + ddl(map.valueType()) + ">";
    } else if (type instanceof StructType) {
      return Stream.of(((StructType) type).fields())
          .map(member -> "`" + member.name().replace("`", "``") + "`:" + ddl(member.dataType()))
          .collect(Collectors.joining(",", "struct<", ">"));
    }
    return isReadable(type) ? type.simpleString() : "any";
  }

  /** What would make Spark's own answers for a column differ from rowshunt's. */
  static Optional<String> obstacle(StructField field) {
    if (field.metadata().contains(DECLARED_TYPE)
        && CHAR.matcher(field.metadata().getString(DECLARED_TYPE)).find()) {
      return Optional.of("Spark pads with spaces to compare");
    }
    return leaves(field.dataType()).stream()
        .filter(leaf -> !isReadable(leaf))
        .map(leaf -> leaf instanceof StringType ? "has a collation" : "holds a " + leaf.typeName())
        .findFirst();
  }

  private static boolean isReadable(DataType leaf) {
    return leaf instanceof NumericType
        || leaf instanceof YearMonthIntervalType
        || leaf instanceof DayTimeIntervalType
        || PLAIN.contains(leaf);
  }

  private static List<DataType> leaves(DataType type) {
    List<DataType> leaves = new ArrayList<>();
    if (type instanceof ArrayType) {
      leaves.addAll(leaves(((ArrayType) type).elementType()));
    } else if (type instanceof MapType) {
      leaves.addAll(leaves(((MapType) type).keyType()));
      leaves.addAll(leaves(((MapType) type).valueType()));
    } else if (type instanceof StructType) {
      for (StructField member : ((StructType) type).fields()) {
        leaves.addAll(leaves(member.dataType()));
      }
    } else {
      leaves.add(type);
    }
    return leaves;
  }
}
