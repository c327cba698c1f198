package rowshunt;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RouterTest {
  static RouterBuilder orders() {
    return Router.builder().schema("note string, State string, total double, items int").stream(
        "california", "State like 'CA'")
        .stream("costly", "total / items > 20");
  }

  @Test
  void anArrayAMapAndJsonHaveOneOutcome() {
    try (Router router = orders().build();
        Vm vm = router.vm()) {
      assertEquals(List.of("State", "total", "items"), router.fields());
      assertArrayEquals(new int[] {1, 2, 3}, router.positions());
      byte[] json =
          "..{\"state\":\"CA\",\"total\":9,\"items\":0}.".getBytes(StandardCharsets.UTF_8);
      for (Outcome outcome :
          List.of(
              vm.route(new Object[] {new Object(), "CA", 9.0, 0}),
              vm.route(Map.of("STATE", "CA", "total", "9", "items", 0L, 7, "no name")),
              vm.routeJson(json, 2, json.length - 3))) {
        assertEquals(List.of("california"), outcome.matched());
        assertFalse(outcome.isDefault());
        assertEquals(1, outcome.failures().get(0).stream());
        assertEquals("DIVIDE_BY_ZERO", outcome.failures().get(0).code());
        assertTrue(outcome.reason().startsWith("costly: `total / items` fails"), outcome.reason());
      }
      assertTrue(vm.route(Map.of()).isDefault());
      assertNull(vm.route(Map.of()).reason());
    }
  }

  @Test
  void aMaskHasAnyNumberOfStreams() {
    RouterBuilder builder = Router.builder();
    for (int stream = 0; stream < 200; stream++) {
      builder.stream("s" + stream, "n % 64 = " + stream % 64);
    }
    Outcome outcome = builder.build().vm().route(Map.of("n", 63));
    assertEquals(List.of("s63", "s127", "s191"), outcome.matched());
    assertEquals(BitSet.valueOf(new long[] {1L << 63, 1L << 63, 1L << 63}), outcome.mask());
    assertTrue(outcome.matches(127));
    assertFalse(outcome.matches(128) || outcome.matches(1023));
    assertEquals(-1, outcome.nextMatch(1000));
    assertTrue(Router.builder().build().vm().route(new Object[0]).isDefault());
  }

  @Test
  void aMistakeIsMarkedInTheSource() {
    CompileException e =
        assertThrows(CompileException.class, () -> orders().stream("s", "'😀' = Stat").build());
    assertEquals("there is no field `Stat`", e.summary());
    assertTrue(e.getMessage().contains("'😀' = Stat") && e.getMessage().contains("^^^^"));
    assertFalse(e.isForAnySchema());
    assertThrows(CompileException.class, () -> orders().set("legcy", true).build());
    assertThrows(CompileException.class, () -> orders().stream("s", "(".repeat(100_000)).build());
    assertThrows(IllegalArgumentException.class, () -> orders().stream("s", "note = '\ud800'"));
    assertThrows(NullPointerException.class, () -> orders().stream("s", null));
  }

  @Test
  void settingsApply() {
    assertTrue(Router.settings().keySet().containsAll(List.of("first_match", "legacy", "zone")));
    Vm vm =
        Router.builder().stream("early", "hour(now()) = 9 AND name = ${NAME} AND 1 / n IS NULL")
            .stream("all", "true")
            .parameter("NAME", "x' OR '😀")
            .set("first_match", true)
            .set("zone", "Asia/Tokyo")
            .setByDefault("zone", "UTC")
            .setByDefault("legacy", true)
            .set("now", Instant.EPOCH)
            .build()
            .vm();
    Map<String, Object> row = Map.of("name", "x' OR '😀", "n", 0);
    assertEquals(List.of("early"), vm.route(row).matched());
    vm.setNow(Instant.EPOCH.plusSeconds(3600));
    assertEquals(List.of("all"), vm.route(row).matched());
    vm.setNow(null);
    assertEquals(List.of("early"), vm.route(row).matched());
  }

  @Test
  void aCollectionOrAnArrayIsAList() {
    RouterBuilder builder = Router.builder().stream("s", "id IN (${IDS}) AND name IN (${NAMES})");
    builder.parameter("IDS", new long[] {1, 7}).parameter("NAMES", List.of("a, b", "c"));
    Vm vm = builder.build().vm();
    assertTrue(vm.route(Map.of("id", 7, "name", "a, b")).matches(0));
    assertTrue(vm.route(Map.of("id", 7, "name", "a")).isDefault());
  }

  @Test
  void aParameterEqualsTheSameValueInARow() {
    Instant time = Instant.ofEpochMilli(1500);
    Object zoned = time.atZone(ZoneId.of("Asia/Tokyo"));
    for (Object value :
        List.of(0.0001, 12345678.0, new BigDecimal("1E+3"), Date.from(time), zoned)) {
      Vm vm = Router.builder().parameter("L", value).stream("s", "x = ${L}").build().vm();
      assertEquals("[s]", vm.route(Map.of("x", value)).toString(), value.toString());
    }
    assertThrows(IllegalArgumentException.class, () -> orders().parameter("L", Map.of()));
  }

  @Test
  void aSettingTakesEachItemOfAList() {
    Vm vm = Router.builder().set("null", List.of("NA", "-")).stream("s", "x IS NULL").build().vm();
    assertTrue(vm.route(Map.of("x", "-")).matches(0));
  }

  @Test
  void rulesComeFromAFile(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("a.rules"), "é: a > 1", StandardCharsets.UTF_16);
    Router router = Router.builder().rules(file).build();
    assertEquals(List.of("é"), router.streams());
    assertEquals("a > 1", router.conditions().get(0).trim());

    Path pipeline = Path.of(System.getProperty("repository"), "examples", "orders.hpl");
    Vm vm = Router.builder().rules(pipeline, "Large orders").build().vm();
    assertEquals(List.of("review"), vm.route(Map.of("total", 2000)).matched());
    assertThrows(CompileException.class, () -> Router.builder().rules(folder.resolve("absent")));
  }

  @Test
  void warningsAreKept() {
    assertFalse(orders().stream("never", "note = NULL").build().warnings().isEmpty());
    assertEquals(List.of(), orders().build().warnings());
  }
}
