package rowshunt.spark;

import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.CurrentTimestamp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import rowshunt.Router;
import rowshunt.RouterBuilder;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Adds the SQL function {@code rowshunt_tag}, given {@code
 * spark.sql.extensions=rowshunt.spark.Extension}.
 */
public final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  private static final String USAGE =
      TagRow.NAME + "(struct(*), rules [, setting, value]...) takes a struct, and then constants";

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectFunction(
        new Tuple3<>(
            new FunctionIdentifier(TagRow.NAME),
            new ExpressionInfo(TagRow.class.getName(), null, TagRow.NAME, USAGE, ""),
            new Call<>()));
    return BoxedUnit.UNIT;
  }

  /** Builds the expression for a call. The type of the arguments depends on Scala's version. */
  private static final class Call<S> extends AbstractFunction1<S, Expression> {
    @Override
    public Expression apply(S seq) {
      List<Expression> arguments = Catalyst.expressions(seq);
      if (arguments.isEmpty()
          || arguments.size() % 2 != 0
          || !(arguments.get(0).dataType() instanceof StructType)) {
        throw new IllegalArgumentException(USAGE);
      }
      RouterBuilder rules = Router.builder().rules(text(arguments.get(1)), "rules", null);
      for (int at = 2; at < arguments.size(); at += 2) {
        rules.set(text(arguments.get(at)), text(arguments.get(at + 1)));
      }
      Expression row = arguments.get(0);
      StructType schema = (StructType) row.dataType();
      return TagRow.of(rules, schema, Catalyst.members(row), new CurrentTimestamp(), SQLConf.get());
    }

    private static String text(Expression argument) {
      Object value = argument.foldable() ? argument.eval(null) : null;
      if (value == null) {
        throw new IllegalArgumentException(USAGE);
      }
      return value.toString();
    }
  }
}
