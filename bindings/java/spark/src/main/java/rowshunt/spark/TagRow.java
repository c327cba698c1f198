package rowshunt.spark;

import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;
import rowshunt.Router;
import rowshunt.RouterBuilder;
import rowshunt.RowWriter;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The Catalyst expression that gives a row's streams, and the reason if it failed.
 *
 * <p>Its children are the time that {@code now()} stands for, and then just the fields that the
 * conditions read. This class is public only because generated code calls it.
 */
public final class TagRow extends Expression implements Serializable {
  static final String NAME = "rowshunt_tag";

  private static final long serialVersionUID = 1;
  private static final StructType TAGS =
      new StructType()
          .add("streams", DataTypes.createArrayType(DataTypes.StringType, false), false)
          .add("reason", DataTypes.StringType);

  private final Seq<Expression> children;
  private final Expression now;
  private final Expression[] fields;
  private final Shipment shipment;
  private transient ThreadLocal<Tagger> interpreted;

  /** Spark copies an expression through its public constructor. */
  public TagRow(Seq<Expression> children, Shipment shipment) {
    List<Expression> all = Catalyst.expressions(children);
    this.children = children;
    this.now = all.get(0);
    this.fields = all.subList(1, all.size()).toArray(new Expression[0]);
    this.shipment = shipment;
  }

  /** Compiles for these columns, so that a mistake shows on the driver and not in a task. */
  static TagRow of(
      RouterBuilder rules,
      StructType schema,
      List<Expression> columns,
      Expression now,
      SQLConf conf) {
    List<Map.Entry<String, String>> types = new ArrayList<>();
    for (StructField field : schema.fields()) {
      types.add(Map.entry(field.name(), Types.ddl(field.dataType())));
    }
    RouterBuilder typed = rules.copy().schema(types);
    typed.setByDefault("zone", conf.sessionLocalTimeZone());
    typed.setByDefault("legacy", !conf.ansiEnabled());
    Shipment shipment = new Shipment(typed);
    Router router = shipment.router();
    router.warnings().forEach(LoggerFactory.getLogger(TagRow.class)::warn);

    List<Expression> children = new ArrayList<>(List.of(now));
    for (int position : router.positions()) {
      StructField field = schema.fields()[position];
      Types.obstacle(field).ifPresent(obstacle -> refuse(field, obstacle));
      children.add(columns.get(position));
    }
    return new TagRow(Catalyst.seq(children), shipment);
  }

  private static void refuse(StructField field, String obstacle) {
    throw new IllegalArgumentException(
        String.format(
            "conditions cannot read `%s`, which %s: route a copy of it that is cast to a plain string",
            field.name(), obstacle));
  }

  /** Makes what one task needs. By then, Spark has replaced the current time with a constant. */
  public Tagger newTagger() {
    Instant time = Instant.EPOCH.plus((Long) now.eval(null), ChronoUnit.MICROS);
    return new Tagger(shipment.router(), shipment.source.isSet("now") ? null : time);
  }

  @Override
  public Object eval(InternalRow input) {
    // Threads that race here only make a tagger too many.
    if (interpreted == null) {
      interpreted = ThreadLocal.withInitial(this::newTagger);
    }
    Tagger tagger = interpreted.get();
    RowWriter row = tagger.newRow();
    for (Expression field : fields) {
      Values.put(row, field.eval(input), field.dataType());
    }
    return tagger.tags(row);
  }

  /** Each field goes from the variable that holds it straight into the row. */
  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String self = context.addReferenceObj("tagRow", this, TagRow.class.getName());
    String tagger =
        context.addMutableState(
            Tagger.class.getName(),
            "tagger",
            it -> it + " = " + self + ".newTagger();",
            true,
            true);
    String row = context.freshName("row");
    List<String> lines = new ArrayList<>();
    lines.add(String.format("%s %s = %s.newRow();", RowWriter.class.getName(), row, tagger));
    for (Expression field : fields) {
      ExprCode value = field.genCode(context);
      String put = put(context, row, value.value().toString(), field.dataType());
      lines.add(value.code().toString());
      lines.add(String.format("if (%s) { %s.putNull(); } else { %s; }", value.isNull(), row, put));
    }
    lines.add(String.format("InternalRow %s = %s.tags(%s);", result.value(), tagger, row));
    Block code = Catalyst.block(String.join("\n", lines));
    return new ExprCode(code, FalseLiteral$.MODULE$, result.value());
  }

  private static String put(CodegenContext context, String row, String value, DataType type) {
    String values = Values.class.getName();
    if (type instanceof StringType) {
      return String.format("%s.putText(%s, %s)", values, row, value);
    } else if (type instanceof IntegralType) {
      return row + ".putLong(" + value + ")";
    } else if (type instanceof DoubleType || type instanceof FloatType) {
      return row + ".putDouble(" + value + ")";
    } else if (type instanceof BooleanType) {
      return row + ".putBoolean(" + value + ")";
    } else if (type instanceof DateType) {
      return row + ".putDate(" + value + ")";
    } else if (Values.isTimestamp(type)) {
      return row + ".putTimestamp(" + value + ")";
    }
    String reference = context.addReferenceObj("type", type, DataType.class.getName());
    return String.format("%s.put(%s, %s, %s)", values, row, value, reference);
  }

  /** Scala 2.13 asks for this result type, and for Scala 2.12 the compiler adds a bridge to it. */
  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> others) {
    return new TagRow(Catalyst.seq(Catalyst.expressions(others)), shipment);
  }

  /** The same method, with the signature that it has in Scala 2.13. */
  public TreeNode<Expression> withNewChildrenInternal(IndexedSeq<Expression> others) {
    return new TagRow(others, shipment);
  }

  @Override
  public DataType dataType() {
    return TAGS;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public boolean foldable() {
    return false;
  }

  @Override
  public boolean deterministic() {
    return shipment.source.isPure() && Arrays.stream(fields).allMatch(Expression::deterministic);
  }

  /** A Spark that knows this method does not copy the expression into the filters above it. */
  public boolean expensive() {
    return true;
  }

  @Override
  public String prettyName() {
    return NAME;
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int at) {
    return List.of(children, shipment).get(at);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof TagRow;
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof TagRow)) {
      return false;
    }
    TagRow that = (TagRow) other;
    return children.equals(that.children) && shipment.equals(that.shipment);
  }

  @Override
  public int hashCode() {
    return Objects.hash(children, shipment);
  }
}
