package rowshunt.spark;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.function.BiConsumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import rowshunt.Router;
import rowshunt.RouterBuilder;

/** What the Python module {@code rowshunt.spark} calls. It is not for other callers. */
public final class FromPython {
  private static final ObjectMapper JSON = new ObjectMapper();

  private FromPython() {}

  /**
   * A router's source comes as one JSON text, because each call from Python takes a millisecond.
   */
  public static Column tags(Dataset<?> df, String json) throws JsonProcessingException {
    JsonNode recipe = JSON.readTree(json);
    RouterBuilder rules = Router.builder();
    pairs(recipe.get("streams"), rules::stream);
    for (JsonNode pair : recipe.get("params")) {
      rules.parameter(pair.get(0).textValue(), JSON.treeToValue(pair.get(1), Object.class));
    }
    pairs(recipe.get("settings"), rules::set);
    JsonNode file = recipe.get("file");
    if (!file.isNull()) {
      rules.rules(file.get(0).textValue(), file.get(1).textValue(), file.get(2).textValue());
    }
    return Streams.tags(df, rules);
  }

  private static void pairs(JsonNode pairs, BiConsumer<String, String> add) {
    pairs.forEach(pair -> add.accept(pair.get(0).textValue(), pair.get(1).textValue()));
  }
}
