package rowshunt.hop;

import static org.apache.hop.core.util.Utils.isEmpty;

import java.util.BitSet;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hop.core.Condition;
import org.apache.hop.core.Condition.Function;
import org.apache.hop.core.Const;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.value.ValueMetaBase;
import org.apache.hop.core.row.value.ValueMetaFactory;
import org.apache.hop.core.variables.IVariables;

/**
 * Refuses a condition in Hop XML if an option of a field would make Filter Rows answer otherwise.
 *
 * <p>Hop's own parser says which function meets which field. Conditions in SQL need no such check,
 * as they follow Spark, which knows none of these options.
 */
final class FieldOptions {
  private static final Set<Function> COMPARISONS =
      EnumSet.of(
          Function.EQUAL,
          Function.NOT_EQUAL,
          Function.SMALLER,
          Function.SMALLER_EQUAL,
          Function.LARGER,
          Function.LARGER_EQUAL);
  private static final Set<Function> NULL_TESTS = EnumSet.of(Function.NULL, Function.NOT_NULL);
  private static final Set<Function> PATTERNS = EnumSet.of(Function.REGEXP, Function.LIKE);

  /** From this length on, Hop writes a Boolean as a word and not as Y or N. */
  private static final int LENGTH_FOR_WORDS = 3;

  private final IRowMeta input;
  private final IVariables variables;
  private final BitSet testedForNull = new BitSet();

  FieldOptions(IRowMeta input, IVariables variables) {
    this.input = input;
    this.variables = variables;
  }

  void check(String xml) throws HopException {
    check(new Condition(xml.strip()));
  }

  /**
   * Whether a checked condition treats null apart from other text in the field at this position.
   */
  boolean tellsNull(int position) {
    return testedForNull.get(position);
  }

  private void check(Condition condition) throws HopException {
    for (int child = 0; child < condition.nrConditions(); child++) {
      check(condition.getCondition(child));
    }
    IValueMeta left = field(condition.getLeftValueName());
    Function function = condition.getFunction();
    if (!condition.isAtomic() || left == null || function == Function.TRUE) {
      return;
    }
    IValueMeta right = field(condition.getRightValueName());
    if (COMPARISONS.contains(function)) {
      checkComparison(left, right, condition.getRightValue());
    } else if (!NULL_TESTS.contains(function)) {
      checkAsText(left, false);
      checkAsText(right, function == Function.IN_LIST);
    }
    if (COMPARISONS.contains(function)
        || NULL_TESTS.contains(function)
        || PATTERNS.contains(function)) {
      checkNullRule(left);
    }
  }

  private void checkComparison(IValueMeta left, IValueMeta right, Condition.CValue constant)
      throws HopException {
    if (left.isString()) {
      refuseIf(left.isCaseInsensitive(), left, "is case insensitive");
      refuseIf(!left.isCollatorDisabled(), left, "has a collator");
      refuseIf(left.isIgnoreWhitespace(), left, "ignores white space");
      refuseIf(isPadded(left), left, "is padded");
    }
    // Hop compares both sides by the options of the left one.
    boolean isTrimmed = left.isString() && left.getTrimType() != IValueMeta.TRIM_TYPE_NONE;
    if (right == null) {
      refuseIf(
          isTrimmed && mayHaveBlankEnds(constant), left, "is trimmed, but its constant is not");
    } else if (left.isString() && right.isString()) {
      refuseIf(
          left.getTrimType() != right.getTrimType(), left, "is trimmed unlike the other field");
      checkNullRule(right);
    } else if (left.isString() || right.isString()) {
      refuseIf(hasOwnFormat(right), right, "has a format of its own");
    }
  }

  /** Only in the list of IN LIST does the format of an Integer or a Number count. */
  private static void checkAsText(IValueMeta field, boolean isList) throws HopException {
    if (field != null) {
      refuseIf(isPadded(field), field, "is padded");
      boolean hasFixedText =
          switch (field.getType()) {
            case IValueMeta.TYPE_STRING -> true;
            case IValueMeta.TYPE_INTEGER, IValueMeta.TYPE_NUMBER -> !isList;
            default -> false;
          };
      refuseIf(!hasFixedText && hasOwnFormat(field), field, "has a format of its own");
    }
  }

  private void checkNullRule(IValueMeta field) throws HopException {
    if (field.isString()) {
      String variable = Const.HOP_EMPTY_STRING_DIFFERS_FROM_NULL;
      boolean differs =
          ValueMetaBase.convertStringToBoolean(Const.NVL(System.getProperty(variable), "N"));
      refuseIf(differs, field, "has other rules for null under " + variable);
      testedForNull.set(input.indexOfValue(field.getName()));
    }
  }

  /** A number that has a length and no mask is written after a space. */
  private boolean mayHaveBlankEnds(Condition.CValue constant) {
    if (constant == null || constant.getText() == null) {
      return false;
    }
    String text = variables.resolve(constant.getText());
    boolean isString = constant.getHopType() == IValueMeta.TYPE_STRING;
    return !text.equals(Const.trim(text)) || (!isString && constant.getLength() > 0);
  }

  private static boolean hasOwnFormat(IValueMeta field) throws HopException {
    IValueMeta plain = ValueMetaFactory.createValueMeta(field.getName(), field.getType());
    return !Const.NVL(field.getFormatMask(), "").equals(Const.NVL(plain.getFormatMask(), ""))
        || !Const.NVL(field.getDecimalSymbol(), ".").equals(".")
        || (field.isBoolean() && field.getLength() >= LENGTH_FOR_WORDS);
  }

  private static boolean isPadded(IValueMeta field) {
    return field.isOutputPaddingEnabled() && field.getLength() > 0;
  }

  private IValueMeta field(String name) {
    return isEmpty(name) ? null : input.searchValueMeta(name);
  }

  private static void refuseIf(boolean matters, IValueMeta field, String option)
      throws HopException {
    if (matters) {
      throw new HopException(
          "The field `%s` %s, which a condition in Hop XML cannot follow here: write the condition in SQL"
              .formatted(field.getName(), option));
    }
  }
}
