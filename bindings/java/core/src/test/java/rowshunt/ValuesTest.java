package rowshunt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ValuesTest {
  private static Vm vm(String type, String condition) {
    return Router.builder().schema("v " + type).stream("s", condition).build().vm();
  }

  static Stream<Arguments> readable() {
    String noon = "v = TIMESTAMP '1969-12-31 12:00:00.5'";
    Instant instant = Instant.parse("1969-12-31T12:00:00.5Z");
    return Stream.of(
        arguments("string", "v = ''", ""),
        arguments("string", "v = 'é'", "é"),
        arguments("string", "v = '12345678'", "12345678"),
        arguments("string", "length(v) = 3 AND v LIKE '😀_z'", "😀\0z"),
        arguments("string", "length(v) = 100000", "x".repeat(100_000)),
        arguments("string", "v = 'MONDAY'", DayOfWeek.MONDAY),
        arguments("string", "v LIKE '0%1'", new UUID(0, 1)),
        arguments("boolean", "v", true),
        arguments("tinyint", "v = -3", (byte) -3),
        arguments("bigint", "v = -9223372036854775808", Long.MIN_VALUE),
        arguments("float", "v = 0.1F", 0.1f),
        arguments("double", "isnan(v)", Double.NaN),
        arguments("decimal(5,2)", "v = -1.5", new BigDecimal("-1.5")),
        arguments("any", "v = 1200", new BigDecimal("12E+2")),
        arguments("any", "v = 0.5", new BigDecimal("0.5").setScale(60)),
        arguments("any", "v = -99999999999999999999", new BigInteger("-99999999999999999999")),
        arguments("any", "v > 1e300", new BigDecimal("1E+1000000000")),
        arguments("binary", "hex(v) = '00FF'", new byte[] {0, -1}),
        arguments("date", "v = DATE '1500-01-01'", LocalDate.of(1500, 1, 1)),
        arguments("date", "v = DATE '2024-02-29'", java.sql.Date.valueOf("2024-02-29")),
        arguments("timestamp", noon, instant),
        arguments("timestamp", noon, Date.from(instant)),
        arguments("timestamp", noon, java.sql.Timestamp.from(instant)),
        arguments("timestamp", noon, OffsetDateTime.parse("1969-12-31T13:00:00.5+01:00")),
        arguments("timestamp_ntz", "hour(v) = 12", LocalDateTime.of(2024, 1, 1, 12, 0)),
        arguments("interval day to second", "v = INTERVAL '-90' MINUTE", Duration.ofMinutes(-90)),
        arguments("interval year to month", "v = INTERVAL '14' MONTH", Period.of(1, 2, 0)),
        arguments("array<int>", "v = array(1, NULL)", Arrays.asList(1, null)),
        arguments("any", "v[1] = 2", new int[] {1, 2}),
        arguments("map<int,string>", "v[1] = 'a'", Map.of(1, "a")),
        arguments("struct<a:array<string>,b:int>", "v.a[0] = 'x'", Map.of("a", List.of("x"))),
        arguments("int", "v = 7", " 7"));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource
  void readable(String type, String condition, Object value) {
    Outcome outcome = vm(type, condition).route(new Object[] {value});
    assertEquals("[s]", outcome.toString());
  }

  static Stream<Arguments> unreadable() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    List<Object> huge = List.of();
    for (int level = 0; level < 60; level++) {
      huge = List.of(huge, huge);
    }
    return Stream.of(
        arguments("surrogate pair", "a\ud800"),
        arguments("surrogate pair", List.of("a long text \udc00")),
        arguments("java.lang.Object", new Object()),
        arguments("java.sql.Time", Map.of("a", new java.sql.Time(0))),
        arguments("out of range", Instant.MAX),
        arguments("out of range", LocalDate.MIN),
        arguments("nesting (256)", new Object[] {cycle}),
        arguments("record_bytes (10000)", new Object[] {huge}));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void unreadable(String cause, Object value) {
    Vm vm =
        Router.builder().set("record_bytes", 10_000).stream("s", "v IS NULL OR w = 'x'")
            .build()
            .vm();
    String reason = vm.route(Map.of("v", value, "w", "x")).reason();
    assertTrue(reason.contains("`v`") && reason.contains(cause), reason);
    assertEquals("[s]", vm.route(Map.of("v", 1, "w", "x")).toString());
  }

  @Test
  void aValueOfTheWrongTypeFailsItsRow() {
    assertTrue(vm("int", "v > 0").route(new Object[] {List.of(1)}).isFailed());
    assertTrue(vm("int", "v > 0").route(new Object[] {"seven"}).isFailed());
    assertThrows(IllegalArgumentException.class, () -> vm("int", "v > 0").route(new Object[0]));
  }

  @Test
  void twoKeysForOneFieldFailTheRow() {
    Vm vm = Router.builder().stream("s", "`é` = 1").build().vm();
    assertTrue(vm.route(Map.of("é", 1, "É", 1)).reason().contains("both name it"));
    assertEquals("[s]", vm.route(Map.of("É", 1, "a", 1, "A", 2, "\ud800", 3)).toString());
  }

  @Test
  void bytesThatAreNotUtf8FailTheRow() {
    Vm vm = vm("string", "v <> ''");
    RowWriter row = vm.newRow();
    row.putUtf8(new byte[] {'a', (byte) 0xC3}, 0, 2);
    assertTrue(vm.route(row).reason().contains("not UTF-8"));
    assertTrue(vm.routeJson(new byte[] {'{', '"', 'v', '"', ':', '"', -1, '"', '}'}).isFailed());
    assertTrue(vm.routeJson(new byte[0]).isFailed());
    assertThrows(IndexOutOfBoundsException.class, () -> vm.routeJson(new byte[2], 1, 2));
  }

  @Test
  void aMisusedWriterCannotCrashTheJvm() {
    Vm vm = vm("any", "size(v) > 0");
    assertThrows(IllegalArgumentException.class, () -> vm.route(vm.newRow()));
    Random random = new Random(1);
    int failed = 0;
    for (int attempt = 0; attempt < 5000; attempt++) {
      RowWriter row = vm.newRow();
      try {
        for (int step = random.nextInt(6); step > 0; step--) {
          switch (random.nextInt(5)) {
            case 0 -> row.beginMap(random.nextInt(4) - 1);
            case 1 -> row.beginArray(random.nextInt(4) - 1);
            case 2 -> row.end(random.nextInt(64));
            case 3 -> row.putUtf8(new byte[20], 0, random.nextInt(40) - 20);
            default -> row.putDecimal(random.nextLong(), random.nextInt(300) - 10);
          }
        }
      } catch (IndexOutOfBoundsException | IllegalArgumentException refused) {
        // The half-written row is routed all the same.
      }
      row.end(Slot.BYTES);
      failed += vm.route(row).isFailed() ? 1 : 0;
    }
    assertTrue(failed > 0);
    assertEquals("[s]", vm.route(Map.of("v", List.of(1))).toString());
  }
}
