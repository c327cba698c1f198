package rowshunt.flink;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.types.Row;
import rowshunt.Outcome;
import rowshunt.Vm;

/**
 * Hands one element to a VM. {@code Vm::route} does that for maps, and {@code Vm::routeJson} for
 * bytes.
 */
@FunctionalInterface
public interface Routing<T> extends Serializable {
  /** The outcome of one of the VM's methods for this element. */
  Outcome route(Vm vm, T element) throws Exception;

  /** Reads Flink's rows by the names of their fields. A nested row is a struct. */
  static Routing<Row> rows() {
    return (vm, row) -> vm.route(byName(row));
  }

  private static Map<String, Object> byName(Row row) {
    Set<String> names = row.getFieldNames(true);
    if (names == null) {
      throw new IllegalArgumentException(
          "a row has no field names: give its type as Types.ROW_NAMED");
    }
    Map<String, Object> fields = new HashMap<>();
    for (String name : names) {
      Object value = row.getField(name);
      fields.put(name, value instanceof Row ? byName((Row) value) : value);
    }
    return fields;
  }
}
