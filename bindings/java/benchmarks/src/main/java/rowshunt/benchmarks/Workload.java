package rowshunt.benchmarks;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Rules and rows, as {@code benches/jvm.py} writes them.
 *
 * @param types each column's name and its type: bigint, string, or date, which rows hold as days
 * @param peer each rule in the language of the peer
 * @param expected how many of the rows each rule matches
 */
record Workload(
    Map<String, String> types,
    List<String> conditions,
    List<String> peer,
    long[] expected,
    JsonElement[][] rows) {

  static Workload read(String file) throws IOException {
    return new Gson().fromJson(Files.readString(Path.of(file)), Workload.class);
  }

  /** The rows, with each column's type and its Long, String or null given to {@code convert}. */
  Object[][] rows(BiFunction<String, Object, Object> convert) {
    List<String> columns = List.copyOf(types.values());
    Object[][] converted = new Object[rows.length][columns.size()];
    for (int row = 0; row < rows.length; row++) {
      for (int at = 0; at < columns.size(); at++) {
        JsonElement cell = rows[row][at];
        boolean isText = columns.get(at).equals("string");
        Object value =
            cell.isJsonNull() ? null : isText ? cell.getAsString() : (Object) cell.getAsLong();
        converted[row][at] = convert.apply(columns.get(at), value);
      }
    }
    return converted;
  }

  /** Ends the run unless the counts of matches are right for so many passes over the rows. */
  void check(long[] found, long passes) {
    for (int rule = 0; rule < expected.length; rule++) {
      if (found[rule] != expected[rule] * passes) {
        throw new IllegalStateException("wrong answer for " + conditions.get(rule));
      }
    }
  }
}
