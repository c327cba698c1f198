package rowshunt.hop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static rowshunt.hop.Pipelines.fields;
import static rowshunt.hop.Pipelines.routing;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.hop.core.Condition;
import org.apache.hop.core.Const;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.value.ValueMetaBigNumber;
import org.apache.hop.core.row.value.ValueMetaBoolean;
import org.apache.hop.core.row.value.ValueMetaDate;
import org.apache.hop.core.row.value.ValueMetaInteger;
import org.apache.hop.core.row.value.ValueMetaInternetAddress;
import org.apache.hop.core.row.value.ValueMetaNumber;
import org.apache.hop.core.row.value.ValueMetaString;
import org.apache.hop.core.row.value.ValueMetaTimestamp;
import org.apache.hop.core.variables.Variables;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import rowshunt.Outcome;

/** The transform's answers beside those of Hop's own {@code Condition.evaluate}. */
class AgreementTest {
  private static final List<String> FUNCTIONS =
      List.of(
          "=,&lt;>,&lt;,&lt;=,>,>=,IS NULL,IS NOT NULL,IN LIST,CONTAINS,STARTS WITH,LIKE,REGEXP"
              .split(","));
  private static final List<String> OPERATORS = List.of("AND", "OR", "AND NOT", "OR NOT", "XOR");
  private static final List<String> TEXTS =
      List.of("a", "ab", "B", "1", "1;2", "a%", ".*[12]", "é");

  /** A field, the values that it takes in rows, and the constants that it is compared with. */
  private record Column(IValueMeta field, List<Object> values, List<String> constants) {}

  private final Random random = new Random(1);

  @BeforeAll
  static void start() throws HopException {
    Pipelines.startHop();
  }

  private static List<Column> columns() {
    IValueMeta trimmed = new ValueMetaString("trimmed");
    trimmed.setTrimType(IValueMeta.TRIM_TYPE_BOTH);
    IValueMeta indexed = new ValueMetaString("indexed");
    indexed.setStorageType(IValueMeta.STORAGE_TYPE_INDEXED);
    indexed.setIndex(new Object[] {"B", "a", "1"});
    IValueMeta masked = new ValueMetaDate("masked");
    masked.setConversionMask("dd.MM.yyyy");
    List<String> integers = List.of("1", "2", "-7");
    List<String> numbers = List.of("1", "2.5", "-0.25");
    List<String> dates = List.of("1970/01/02 00:00:00.001", "1969/12/31 00:00:00.000");
    List<Object> days = List.of(new Date(86_400_001), new Date(-86_400_000), new Date(0));
    return List.of(
        new Column(new ValueMetaString("s"), List.of("", "a", "ab", " a", "1", "é", "😀"), TEXTS),
        new Column(trimmed, List.of("", " a", "ab ", "1"), TEXTS),
        new Column(indexed, List.of(0, 1, 2), TEXTS),
        new Column(lazy(new ValueMetaString("lazy_text")), bytes("a", "é", "1", ""), TEXTS),
        new Column(
            lazy(new ValueMetaInteger("lazy_integer")), bytes("1", "12", "-7", ""), integers),
        new Column(new ValueMetaInteger("i"), List.of(1L, 2L, -7L, Long.MAX_VALUE), integers),
        new Column(new ValueMetaNumber("n"), List.of(1.0, 2.5, -0.0, 1e7), numbers),
        new Column(
            new ValueMetaBigNumber("big"),
            List.of(new BigDecimal("2.50"), BigDecimal.ONE, new BigDecimal("1E+3")),
            numbers),
        new Column(new ValueMetaBoolean("b"), List.of(true, false), List.of("Y", "N")),
        new Column(new ValueMetaDate("d"), days, dates),
        new Column(masked, days, dates),
        new Column(
            new ValueMetaTimestamp("t"),
            List.of(Timestamp.valueOf("1969-12-31 12:00:00.000123"), new Timestamp(5)),
            List.of("1969/12/31 12:00:00.000123000", "1969/12/31 12:00:00.000122000")));
  }

  private static IValueMeta lazy(IValueMeta field) {
    field.setStorageType(IValueMeta.STORAGE_TYPE_BINARY_STRING);
    field.setStringEncoding("UTF-8");
    field.setStorageMetadata(new ValueMetaString(field.getName()));
    field.getStorageMetadata().setStringEncoding("UTF-8");
    return field;
  }

  private static List<Object> bytes(String... texts) {
    return Arrays.stream(texts).<Object>map(text -> text.getBytes(StandardCharsets.UTF_8)).toList();
  }

  @Test
  void generatedConditionsAgree() throws HopException {
    List<Column> columns = columns();
    IRowMeta fields = fields(columns.stream().map(Column::field).toArray(IValueMeta[]::new));
    List<String> wrong = new ArrayList<>();
    int[] answers = new int[2];
    for (int generated = 0; generated < 600; generated++) {
      String xml = "<condition>" + tree(columns, 2) + "</condition>";
      Condition hops = new Condition(xml);
      try (RowRouter ours = compile(xml, fields)) {
        for (int attempt = 0; attempt < 30; attempt++) {
          Object[] row =
              columns.stream().map(c -> random.nextInt(6) == 0 ? null : pick(c.values)).toArray();
          boolean expected = hops.evaluate(fields, row);
          Outcome outcome = ours.route(row);
          answers[expected ? 1 : 0]++;
          if (outcome.isFailed() || outcome.matches(0) != expected) {
            wrong.add(hops + " on " + Arrays.deepToString(row) + ": " + outcome);
            break;
          }
        }
      }
    }
    assertEquals("", String.join("\n", wrong));
    assertTrue(answers[0] > 5000 && answers[1] > 5000, Arrays.toString(answers));
  }

  private String tree(List<Column> columns, int depth) {
    StringBuilder xml = new StringBuilder(random.nextInt(4) == 0 ? "<negated>Y</negated>" : "");
    if (depth == 0 || random.nextBoolean()) {
      Column left = pick(columns);
      int firstText = FUNCTIONS.indexOf("IN LIST");
      int choice =
          random.nextInt(left.field.getName().equals("masked") ? firstText : FUNCTIONS.size());
      String function = FUNCTIONS.get(choice);
      boolean isText = choice >= firstText;
      String type = isText ? "String" : left.field.getTypeDesc();
      String text = pick(isText ? TEXTS : left.constants);
      return xml + leaf(left.field.getName(), function, type, text);
    }
    xml.append("<conditions>");
    for (int child = 0; child < 2 + depth % 2; child++) {
      String operator = "<operator>" + (child == 0 ? "-" : pick(OPERATORS)) + "</operator>";
      xml.append("<condition>" + operator + tree(columns, depth - 1) + "</condition>");
    }
    return xml + "</conditions>";
  }

  private static String leaf(String field, String function, String type, String text) {
    return ("<leftvalue>%s</leftvalue><function>%s</function><value><name>c</name><type>%s</type>"
            + "<text>%s</text><length>-1</length><precision>-1</precision></value>")
        .formatted(field, function, type, text);
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private static RowRouter compile(String condition, IRowMeta fields) throws HopException {
    return new RowRouter(routing(new StreamLine("s", condition, null)), fields, new Variables());
  }

  private static String onV(String function, String text) {
    return "<condition>" + leaf("v", function, "String", text) + "</condition>";
  }

  private static void assertRefused(String cause, String condition, IValueMeta field) {
    String message =
        assertThrows(HopException.class, () -> compile(condition, fields(field))).getMessage();
    assertTrue(message.contains("`v`") && message.contains(cause), message);
  }

  @Test
  void optionsThatChangeHopsAnswerAreRefusedByName() throws HopException {
    Map<String, Consumer<IValueMeta>> options =
        Map.of(
            "case insensitive", field -> field.setCaseInsensitive(true),
            "collator", field -> field.setCollatorDisabled(false),
            "white space", field -> field.setIgnoreWhitespace(true),
            "padded", field -> field.setOutputPaddingEnabled(true),
            "trimmed", field -> field.setTrimType(IValueMeta.TRIM_TYPE_BOTH));
    for (var option : options.entrySet()) {
      IValueMeta field = new ValueMetaString("v", 5, 0);
      option.getValue().accept(field);
      assertRefused(option.getKey(), onV("=", "a "), field);
      assertTrue(compile("v = 'a'", fields(field)).route(new Object[] {"a"}).matches(0));
      assertTrue(compile(onV("IS NULL", ""), fields(field)).route(new Object[] {""}).matches(0));
    }
    IValueMeta day = new ValueMetaDate("v");
    day.setConversionMask("dd.MM.yyyy");
    assertRefused("format of its own", onV("CONTAINS", "0"), day);
    assertRefused("Internet Address", "v IS NULL", new ValueMetaInternetAddress("v"));
  }

  @Test
  void theOtherRuleForNullIsRefusedByName() {
    System.setProperty(Const.HOP_EMPTY_STRING_DIFFERS_FROM_NULL, "Y");
    try {
      assertRefused(
          "HOP_EMPTY_STRING_DIFFERS_FROM_NULL", onV("IS NULL", ""), new ValueMetaString("v"));
    } finally {
      System.clearProperty(Const.HOP_EMPTY_STRING_DIFFERS_FROM_NULL);
    }
  }

  @Test
  void aValueThatCannotBeReadAsHopWouldFailsItsRow() throws HopException {
    Object[] notANumber = bytes("x").toArray();
    assertTrue(
        compile("v > 0", fields(lazy(new ValueMetaInteger("v")))).route(notANumber).isFailed());
    assertTrue(
        compile("v > 0", fields(new ValueMetaInteger("v"))).route(new Object[] {"1"}).isFailed());
    IValueMeta trimmed = new ValueMetaString("v");
    trimmed.setTrimType(IValueMeta.TRIM_TYPE_BOTH);
    assertTrue(compile(onV("IS NULL", ""), fields(trimmed)).route(new Object[] {" "}).isFailed());
  }
}
