package rowshunt;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** The native library. {@code bindings/java/native} implements these methods. */
final class Native {
  /** Frees the native memory of routers and VMs that nobody closed. */
  static final Cleaner CLEANER = Cleaner.create();

  static {
    try {
      load();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot unpack rowshunt's library into java.io.tmpdir", e);
    }
  }

  private Native() {}

  /**
   * Loads a copy from a new folder that only this user can write to. The JVM binds a file to one
   * class loader, so each class loader needs a copy of its own.
   */
  private static void load() throws IOException {
    String name = System.mapLibraryName("rowshunt_java");
    String resource = "native/" + System.getProperty("os.arch") + "/" + name;
    try (InputStream library = Native.class.getResourceAsStream(resource)) {
      if (library == null) {
        throw new UnsatisfiedLinkError(
            "rowshunt's jar has no " + resource + ": build the jar on this kind of machine");
      }
      Path folder = Files.createTempDirectory("rowshunt");
      Path file = folder.resolve(name);
      try {
        Files.copy(library, file);
        System.load(file.toAbsolutePath().toString());
      } finally {
        // Windows refuses to delete a loaded library, which is no reason to fail.
        file.toFile().delete();
        folder.toFile().delete();
      }
    }
  }

  static native long compile(String[][] steps, JavaFunction[] functions);

  /** The streams, conditions, fields, positions, warnings and limits, in that order. */
  static native String[][] describe(long router);

  static native void freeRouter(long router);

  /** Each setting's name and help. */
  static native String[][] settings();

  static native String readRules(String path, String step);

  static native String foldedName(String name);

  static native long newVm(long router);

  static native void freeVm(long vm);

  static native long address(ByteBuffer direct);

  /** Routes the row that follows the mask in the buffer, and gives the number of failures. */
  static native int route(long vm, long buffer, int length);

  static native int routeJson(long vm, long buffer, int length);

  /** The stream, code and message of each failure of the last row that had any. */
  static native String[][] failures(long vm);

  static native void setNow(long vm, boolean isFixed, long micros);
}
