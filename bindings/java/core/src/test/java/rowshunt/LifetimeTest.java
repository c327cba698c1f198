package rowshunt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class LifetimeTest {
  private static final JavaFunction TWICE =
      JavaFunction.of(List.of("bigint"), "bigint", given -> 2 * (Long) given[0]);

  private static Router doubling() {
    return Router.builder().function("twice", TWICE).stream("s", "twice(n) = m").build();
  }

  private static Object copy(Object original) throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(original);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  @Test
  void aSerializedRouterOutlivesItsOriginal() throws Exception {
    Router original = doubling();
    Router copy = (Router) copy(original);
    assertEquals(original.toBuilder(), copy.toBuilder());
    original.close();
    assertEquals("[s]", copy.vm().route(Map.of("n", 2, "m", 4)).toString());
  }

  @Test
  void useAfterCloseThrows() {
    Router router = doubling();
    Vm closed = router.vm();
    Vm open = router.vm();
    closed.close();
    closed.close();
    assertThrows(IllegalStateException.class, () -> closed.route(Map.of()));
    router.close();
    router.close();
    assertThrows(IllegalStateException.class, router::vm);
    assertThrows(IllegalStateException.class, () -> open.routeJson(new byte[0]));
    assertThrows(IllegalStateException.class, () -> copy(router));
  }

  @Test
  void threadsShareARouterAndASharedVmRefusesOrIsRight() throws Exception {
    Router router = doubling();
    Vm shared = router.vm();
    Callable<Integer> work =
        () -> {
          int matches = 0;
          try (Vm own = router.vm()) {
            for (int n = 0; n < 2000; n++) {
              matches += own.route(Map.of("n", n, "m", 4 * (n / 2))).mask().cardinality();
              try {
                assertTrue(shared.route(Map.of("n", n, "m", 2 * n)).matches(0));
              } catch (IllegalStateException e) {
                assertTrue(e.getMessage().contains("in use"));
              }
            }
          }
          return matches;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    for (Future<Integer> matches : threads.invokeAll(Collections.nCopies(4, work))) {
      assertEquals(1000, matches.get());
    }
    threads.shutdown();
  }

  @Test
  void severalClassLoadersEachLoadTheLibrary() throws Exception {
    URL[] classes = {Router.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int copy = 0; copy < 2; copy++) {
      try (URLClassLoader loader =
          new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
        Class<?> other = loader.loadClass(Router.class.getName());
        assertNotSame(Router.class, other);
        assertEquals(Router.settings(), other.getMethod("settings").invoke(null));
      }
    }
  }

  @Test
  void aRouterThatItsOwnFunctionHoldsIsCollected() {
    AtomicReference<Router> holder = new AtomicReference<>();
    WeakReference<Router> weak = new WeakReference<>(holding(holder));
    holder = null;
    System.gc();
    assertNull(weak.get());
  }

  private static Router holding(AtomicReference<Router> holder) {
    JavaFunction function = JavaFunction.of(List.of(), "string", given -> holder.get().toString());
    holder.set(Router.builder().function("f", function).stream("s", "f() = ''").build());
    return holder.get();
  }

  /** Each round holds several megabytes of native memory, so a leak would add hundreds. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void nativeMemoryIsFreedByCloseAndByTheCollector() throws Exception {
    String megabyte = "x".repeat(1 << 20);
    JavaFunction echo = JavaFunction.of(List.of("string"), "string", given -> given[0]);
    RouterBuilder builder =
        Router.builder().function("echo", echo).parameter("P", megabyte).stream(
            "s", "echo(t) = ${P}");
    long before = 0;
    for (int round = 0; round < 70; round++) {
      Vm vm = builder.build().vm();
      assertTrue(vm.route(Map.of("t", megabyte)).matches(0));
      if (round % 2 == 0) {
        vm.close();
        vm.router().close();
      } else {
        System.gc();
      }
      before = round == 9 ? residentMegabytes() : before;
    }
    long growth = residentMegabytes() - before;
    assertTrue(growth < 25, growth + " MB");
  }

  private static long residentMegabytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024;
  }
}
