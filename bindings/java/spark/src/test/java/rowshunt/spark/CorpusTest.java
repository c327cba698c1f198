package rowshunt.spark;

import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static rowshunt.spark.Sessions.SPARK;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import rowshunt.Router;
import rowshunt.RouterBuilder;

/**
 * Spark's recorded answers, through the expression. Each case becomes a stream that matches the
 * rows for which its value is Spark's, and that fails for those for which Spark failed.
 */
class CorpusTest {
  private static final Path CORPUS =
      Path.of(System.getProperty("repository"), "tests/corpus/spark");

  @Test
  void everyCaseGivesSparksAnswer() throws IOException {
    List<String> wrong = new ArrayList<>();
    int checked = 0;
    for (Map.Entry<String, List<JsonNode>> table : casesByTable().entrySet()) {
      wrong.addAll(mismatches(table.getKey(), table.getValue()));
      checked += table.getValue().size();
    }
    assertEquals(List.of(), wrong);
    assertTrue(checked > 7000, checked + " cases");
  }

  private static List<String> mismatches(String table, List<JsonNode> cases) {
    RouterBuilder rules = Router.builder();
    cases.forEach(each -> rules.stream(each.get("id").asText(), agreement(each)));
    Dataset<Row> df =
        SPARK
            .read()
            .parquet(CORPUS + "/tables/" + table + ".parquet")
            .withColumn("row_number", monotonically_increasing_id());
    List<Row> rows = df.select(Streams.tags(df, rules).as("t")).select("t.*").collectAsList();

    List<String> wrong = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      Set<String> matched = new HashSet<>(rows.get(row).getList(0));
      Set<String> failed = new HashSet<>();
      String.valueOf(rows.get(row).get(1)).lines().forEach(line -> failed.add(line.split(": ")[0]));
      for (JsonNode each : cases) {
        boolean fails = each.at("/ansi/values/" + row).isObject();
        if (!(fails ? failed : matched).contains(each.get("id").asText())) {
          wrong.add(each.get("id").asText() + ", row " + row);
        }
      }
    }
    return wrong;
  }

  private static String agreement(JsonNode testCase) {
    List<String> expected = new ArrayList<>();
    for (JsonNode value : testCase.at("/ansi/values")) {
      byte[] text = value.asText().getBytes(StandardCharsets.UTF_8);
      expected.add(value.isTextual() ? HexFormat.of().formatHex(text) : "null");
    }
    return "coalesce(lower(hex(string((%s\n)))), 'null') = split_part('%s', ',', int(row_number) + 1)"
        .formatted(testCase.get("expr").asText(), String.join(",", expected));
  }

  /** The cases that have exact values in ANSI mode and UTC, less the known differences. */
  private static Map<String, List<JsonNode>> casesByTable() throws IOException {
    Set<String> known = new HashSet<>();
    Files.readAllLines(CORPUS.resolve("known_differences.tsv"))
        .forEach(line -> known.add(line.split("\t")[0]));
    Map<String, List<JsonNode>> byTable = new TreeMap<>();
    ObjectMapper json = new ObjectMapper();
    try (Stream<Path> files = Files.list(CORPUS.resolve("cases"))) {
      // The cases of syntax have text that may stand only at the end of a whole condition.
      for (Path file : files.filter(path -> !path.toString().endsWith("syntax.jsonl")).toList()) {
        for (String line : Files.readAllLines(file)) {
          JsonNode each = json.readTree(line);
          if (each.get("ansi").has("values")
              && !each.has("approx")
              && !each.has("zone")
              && !known.contains(each.get("id").asText())) {
            byTable.computeIfAbsent(each.get("table").asText(), t -> new ArrayList<>()).add(each);
          }
        }
      }
    }
    return byTable;
  }
}
