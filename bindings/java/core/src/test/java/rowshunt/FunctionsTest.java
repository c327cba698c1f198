package rowshunt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FunctionsTest {
  private static RouterBuilder calling(JavaFunction function) {
    return Router.builder().function("f", function).stream("a", "f(n) = 1").stream("b", "f(n) = 2");
  }

  private static JavaFunction onIntegers(JavaFunction.Body body) {
    return JavaFunction.of(List.of("int"), "int", body);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int                    | NULL                          | null
          int                    | 7                             | 7
          boolean                | true                          | true
          double                 | 0.5D                          | 0.5
          decimal(30,2)          | -12345678901234567890.50      | -12345678901234567890.50
          string                 | 'é😀'                         | é😀
          date                   | DATE '1969-12-31'             | 1969-12-31
          timestamp              | TIMESTAMP '1969-12-31 1:2:3.4'| 1969-12-31T01:02:03.400Z
          timestamp_ntz          | TIMESTAMP_NTZ '2024-01-01 1:2'| 2024-01-01T01:02
          interval day to second | INTERVAL '90' MINUTE          | PT1H30M
          interval year to month | INTERVAL '14' MONTH           | P14M
          array<array<int>>      | array(array(1, NULL), array())| [[1, null], []]
          struct<a:int,b:string> | named_struct('a', 1, 'b', 'x')| {a=1, b=x}
          """)
  void aValueGoesToJavaAndBack(String type, String value, String inJava) {
    AtomicReference<Object> seen = new AtomicReference<>("nothing");
    JavaFunction same =
        JavaFunction.of(List.of(type), type, given -> seen.updateAndGet(x -> given[0]));
    String condition = "same(" + value + ") <=> " + value;
    Vm vm = Router.builder().function("same", same).stream("s", condition).build().vm();
    assertEquals("[s]", vm.route(Map.of()).toString());
    assertEquals(inJava, String.valueOf(seen.get()));
  }

  @Test
  void onlyPureCallsAreShared() {
    AtomicInteger calls = new AtomicInteger();
    JavaFunction counting = onIntegers(given -> calls.incrementAndGet());
    assertEquals("[a, b]", calling(counting).build().vm().route(Map.of("n", 0)).toString());
    calls.set(0);
    assertEquals("[a]", calling(counting.pure()).build().vm().route(Map.of("n", 0)).toString());
  }

  @Test
  void anExceptionOrAWrongResultFailsOneRow() {
    List<Object> results = List.of(1, "x", new Object());
    JavaFunction lookUp = onIntegers(given -> results.get(((Long) given[0]).intValue()));
    Vm vm = calling(lookUp).build().vm();
    assertTrue(vm.route(Map.of("n", 9)).reason().contains("IndexOutOfBoundsException"));
    assertTrue(vm.route(Map.of("n", 1)).reason().contains("does not fit int"));
    assertTrue(vm.route(Map.of("n", 2)).reason().contains("java.lang.Object"));
    assertEquals("[a]", vm.route(Map.of("n", 0)).toString());
  }

  @Test
  void anErrorEndsTheCall() {
    JavaFunction broken =
        onIntegers(
            given -> {
              throw new LinkageError("broken");
            });
    Vm vm = calling(broken).build().vm();
    assertThrows(LinkageError.class, () -> vm.route(Map.of("n", 0)));
    assertThrows(LinkageError.class, () -> vm.route(Map.of("n", 0)));
    assertThrows(LinkageError.class, () -> calling(broken.pure()).stream("c", "f(1) = 1").build());
  }

  @Test
  void aFunctionCanNeitherUseNorCloseItsOwnVm() {
    AtomicReference<Vm> own = new AtomicReference<>();
    own.set(calling(onIntegers(given -> own.get().route(Map.of()))).build().vm());
    assertTrue(own.get().route(Map.of()).reason().contains("in use"));
    JavaFunction closing =
        onIntegers(
            given -> {
              own.get().close();
              return 1;
            });
    own.set(calling(closing).build().vm());
    assertTrue(own.get().route(Map.of()).reason().contains("cannot be closed"));
  }

  @Test
  void deepCallsOnASmallStackDoNotCrash() throws Exception {
    StringBuilder condition = new StringBuilder("f(n) = f(1)");
    for (int level = 0; level < 60; level++) {
      condition.insert(0, "exists(array(n), x" + level + " -> ").append(")");
    }
    RouterBuilder builder =
        Router.builder().function("f", onIntegers(given -> 1).pure()).stream("s", "" + condition);
    FutureTask<Outcome> task = new FutureTask<>(() -> builder.build().vm().route(Map.of("n", 1)));
    new Thread(null, task, "small", 256 << 10).start();
    Outcome outcome = task.get();
    assertTrue(outcome.matches(0) || outcome.reason().contains("too deeply"), outcome.toString());
  }
}
