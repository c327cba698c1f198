package rowshunt.spark;

import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.Inline;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The calls into Spark whose signatures differ between its versions.
 *
 * <p>{@code Seq} is one class in Scala 2.12 and another in 2.13. Methods that take or give one are
 * called by reflection, so that one jar serves every Spark. No such call is made for a row.
 */
final class Catalyst {
  private Catalyst() {}

  /** The attributes of a DataFrame's columns. */
  static List<Expression> columns(Dataset<?> df) {
    return expressions(call(df.queryExecution().analyzed(), "output"));
  }

  /** An expression for each member of a struct. */
  static List<Expression> members(Expression struct) {
    if (struct instanceof CreateNamedStruct) {
      return expressions(call(struct, "valExprs"));
    }
    List<Expression> members = new ArrayList<>();
    for (int at = 0; at < ((StructType) struct.dataType()).size(); at++) {
      members.add(new GetStructField(struct, at, Option.empty()));
    }
    return members;
  }

  static Block block(String code) {
    return construct(CodeBlock.class, seq(List.of("", "")), seq(List.of(new Inline(code))));
  }

  static Column column(Expression expression) {
    try {
      if (org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.")) {
        return Column.class.getConstructor(Expression.class).newInstance(expression);
      }
      Class<?> utilities = Class.forName("org.apache.spark.sql.classic.ExpressionUtils");
      return (Column) utilities.getMethod("column", Expression.class).invoke(null, expression);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  static List<Expression> expressions(Object seq) {
    List<Expression> items = new ArrayList<>();
    scala.collection.Iterator<?> rest = ((scala.collection.Iterable<?>) seq).iterator();
    while (rest.hasNext()) {
      items.add((Expression) rest.next());
    }
    return items;
  }

  @SuppressWarnings("unchecked")
  static <T> scala.collection.immutable.List<T> seq(List<T> items) {
    Object empty = scala.collection.immutable.Nil$.MODULE$;
    scala.collection.immutable.List<T> seq = (scala.collection.immutable.List<T>) empty;
    for (int at = items.size() - 1; at >= 0; at--) {
      seq = seq.$colon$colon(items.get(at));
    }
    return seq;
  }

  private static Object call(Object target, String method) {
    try {
      return target.getClass().getMethod(method).invoke(target);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static <T> T construct(Class<T> type, Object... arguments) {
    try {
      Constructor<?> only = type.getConstructors()[0];
      return type.cast(only.newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static RuntimeException unsupported(Exception cause) {
    return new UnsupportedOperationException("rowshunt does not know this version of Spark", cause);
  }
}
