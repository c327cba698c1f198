package rowshunt;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the fields that conditions read among a map's keys, in any letter case. */
final class KeyMatcher {
  private static final int NOT_READ = -1;

  /** Bounds the memory that is spent on maps whose keys never repeat. */
  private static final int REMEMBERED_KEYS = 4096;

  private final Map<String, Integer> byFoldedName = new HashMap<>();
  private final Map<String, Integer> byKey = new HashMap<>();

  /** The maps of one source mostly have the very same key objects, in the same order. */
  private final Object[] lastKeys = new Object[64];

  private final int[] lastFields = new int[lastKeys.length];

  /** For each field, the key that gave it a value, a second such key, and the value. */
  private final Object[] keys;

  private final Object[] twins;
  private final Object[] values;

  KeyMatcher(List<String> fields) {
    for (String name : fields) {
      byFoldedName.put(Native.foldedName(name), byFoldedName.size());
    }
    keys = new Object[fields.size()];
    twins = new Object[fields.size()];
    values = new Object[fields.size()];
  }

  /** Writes every field. A missing key is NULL, and two keys for one field fail the row. */
  void write(Map<?, ?> row, RowWriter out, ObjectWriter objects) {
    Arrays.fill(keys, null);
    int position = 0;
    for (Map.Entry<?, ?> entry : row.entrySet()) {
      Object key = entry.getKey();
      int field = fieldAt(position++, key);
      if (field != NOT_READ) {
        twins[field] = keys[field];
        keys[field] = key;
        values[field] = entry.getValue();
      }
    }
    for (int field = 0; field < keys.length; field++) {
      if (keys[field] == null) {
        out.putNull();
      } else if (twins[field] == null) {
        objects.write(field, values[field]);
      } else {
        out.putUnreadable("the keys `" + twins[field] + "` and `" + keys[field] + "` both name it");
      }
    }
  }

  private int fieldAt(int position, Object key) {
    // Only a String is sure to have the same text when it is seen again.
    if (position >= lastKeys.length || !(key instanceof String)) {
      return fieldOf(key);
    }
    if (lastKeys[position] != key) {
      lastFields[position] = fieldOf(key);
      lastKeys[position] = key;
    }
    return lastFields[position];
  }

  private int fieldOf(Object key) {
    if (!(key instanceof CharSequence)) {
      return NOT_READ;
    }
    if (byKey.size() > REMEMBERED_KEYS) {
      byKey.clear();
    }
    return byKey.computeIfAbsent(key.toString(), this::lookUp);
  }

  private int lookUp(String key) {
    return RowWriter.hasLoneSurrogate(key)
        ? NOT_READ
        : byFoldedName.getOrDefault(Native.foldedName(key), NOT_READ);
  }
}
