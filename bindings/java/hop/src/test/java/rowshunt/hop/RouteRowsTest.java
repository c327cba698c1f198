package rowshunt.hop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static rowshunt.hop.Pipelines.around;
import static rowshunt.hop.Pipelines.fields;
import static rowshunt.hop.Pipelines.prepared;
import static rowshunt.hop.Pipelines.routing;
import static rowshunt.hop.Pipelines.savedAndLoaded;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hop.core.ICheckResult;
import org.apache.hop.core.RowMetaAndData;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.injection.bean.BeanInjectionInfo;
import org.apache.hop.core.injection.bean.BeanInjector;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.value.ValueMetaInteger;
import org.apache.hop.core.row.value.ValueMetaString;
import org.apache.hop.core.variables.Variables;
import org.apache.hop.metadata.serializer.memory.MemoryMetadataProvider;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.stream.IStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RouteRowsTest {
  private static final String IN_CALIFORNIA =
      "<condition><leftvalue>state</leftvalue><function>=</function>"
          + "<value><type>String</type><text>${STATE}</text></value></condition>";
  private static final List<Object[]> ROWS =
      List.of(
          new Object[] {0L, "CA", 1L},
          new Object[] {1L, "NY", 50L},
          new Object[] {2L, "CA", 0L},
          new Object[] {3L, "NY", 2L});
  private static IRowMeta orders;

  @BeforeAll
  static void start() throws HopException {
    Pipelines.startHop();
    orders =
        fields(
            new ValueMetaInteger("n"), new ValueMetaString("State"), new ValueMetaInteger("items"));
  }

  private static RouteRowsMeta twoStreams() {
    RouteRowsMeta meta =
        routing(
            new StreamLine(null, IN_CALIFORNIA, "west"),
            new StreamLine("costly", "100 / items > ${LIMIT}", "review"));
    meta.setDefaultTarget("rest");
    meta.setFailedTarget("bad");
    return meta;
  }

  private static PipelineMeta withAllTargets(RouteRowsMeta meta) {
    return around(meta, "west", "review", "rest", "bad");
  }

  private static Map<String, List<Object[]>> run(PipelineMeta pipeline) throws HopException {
    Map<String, String> variables = Map.of("STATE", "CA", "LIMIT", "20", "YES", "true");
    return Pipelines.run(prepared(savedAndLoaded(pipeline), variables), orders, ROWS);
  }

  private static String numbers(PipelineMeta pipeline) throws HopException {
    Map<String, Object> numbers = new TreeMap<>();
    run(pipeline)
        .forEach((name, rows) -> numbers.put(name, rows.stream().map(r -> r[0]).sorted().toList()));
    return numbers.toString();
  }

  private static void assertStops(String cause, PipelineMeta pipeline) {
    String log = assertThrows(HopException.class, () -> run(pipeline)).getMessage();
    assertTrue(log.contains(cause), log);
  }

  @Test
  void aRowGoesToEveryMatchOrToTheFirst() throws HopException {
    RouteRowsMeta meta = twoStreams();
    assertEquals("{bad=[2], rest=[1], review=[0, 3], west=[0, 2]}", numbers(withAllTargets(meta)));
    meta.setFirstMatch(true);
    assertEquals("{bad=[], rest=[1], review=[3], west=[0, 2]}", numbers(withAllTargets(meta)));
  }

  @Test
  void eachTargetGetsItsOwnRowAndTheReason() throws HopException {
    RouteRowsMeta meta = twoStreams();
    meta.setReasonField("why");
    Map<String, List<Object[]>> rows = run(withAllTargets(meta));
    assertNotSame(rows.get("west").get(0), rows.get("review").get(0));
    assertNull(rows.get("west").get(0)[3]);
    assertTrue(rows.get("bad").get(0)[3].toString().startsWith("costly: `100 / items` fails"));
  }

  @Test
  void aSharedTargetGetsARowOnceAndItsCopiesTakeTurns() throws HopException {
    PipelineMeta pipeline =
        around(
            routing(new StreamLine("a", "n < 3", "all"), new StreamLine("b", "n > 0", "all")),
            "all");
    pipeline.findTransform("all").setCopies(2);
    assertEquals("{all=[0, 1, 2, 3]}", numbers(pipeline));
  }

  @Test
  void withNoTargetsOneConditionFilters() throws HopException {
    assertEquals(
        "{next=[0, 2]}", numbers(around(routing(new StreamLine("", IN_CALIFORNIA, "")), "next")));
    StreamLine line = new StreamLine("", "n > 0", "");
    assertStops("one condition, not 2", around(routing(line, line), "next"));
  }

  @Test
  void aFailingRowStopsThePipelineUnlessItHasSomewhereToGo() throws HopException {
    PipelineMeta pipeline = withAllTargets(twoStreams());
    pipeline.findPipelineHopTo(pipeline.findTransform("bad")).setEnabled(false);
    assertStops("Row 3 cannot be routed. costly: `100 / items` fails", pipeline);

    RouteRowsMeta lenient = twoStreams();
    lenient.setFailedTarget(null);
    lenient.getSettings().add(new SettingLine("legacy", "${YES}"));
    assertEquals(
        "{bad=[], rest=[1], review=[0, 3], west=[0, 2]}", numbers(withAllTargets(lenient)));
  }

  @Test
  void mistakesStopThePipeline() {
    assertStops("no field `stat`", around(routing(new StreamLine("", "stat = 'CA'", "")), "next"));
    assertStops("No hop leads to the target `bad`", around(twoStreams(), "west", "review", "rest"));
    RouteRowsMeta onlyFailed = routing(new StreamLine("", "n > 0", ""));
    onlyFailed.setFailedTarget("bad");
    assertStops("all others would be lost", around(onlyFailed, "next", "bad"));
  }

  @Test
  void theTableGivesTargetsToTheStreamsOfARulesFile(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(folder.resolve("a.rules"), "odd: n % 2 = 1\nbig: items > ${LIMIT}");
    RouteRowsMeta meta = routing(new StreamLine("big", null, "review"));
    meta.setRulesFile(file.toString());
    assertStops("stream `odd` needs a line", around(meta, "review"));
    meta.getStreams().add(new StreamLine("odd", null, "west"));
    assertEquals("{review=[1], west=[1, 3]}", numbers(around(meta, "review", "west")));
  }

  @Test
  void everyFieldCanBeInjected() throws Exception {
    Map<String, List<String>> values =
        Map.ofEntries(
            Map.entry("STREAM", List.of("a", "b")),
            Map.entry("CONDITION", List.of("n = 0", "1 / items > 0.1")),
            Map.entry("TARGET", List.of("west", "review")),
            Map.entry("SETTING", List.of("legacy")),
            Map.entry("SETTING_VALUE", List.of("true")),
            Map.entry("FIRST_MATCH", List.of("Y")),
            Map.entry("DEFAULT_TARGET", List.of("rest")),
            Map.entry("FAILED_TARGET", List.of("bad")),
            Map.entry("REASON_FIELD", List.of("why")));
    var info = new BeanInjectionInfo<>(RouteRowsMeta.class);
    Set<String> others = new HashSet<>(info.getProperties().keySet());
    others.removeAll(values.keySet());
    assertEquals(Set.of("RULES_FILE", "RULES_STEP"), others);

    RouteRowsMeta meta = new RouteRowsMeta();
    IRowMeta cell = fields(new ValueMetaString("cell"));
    for (var entry : values.entrySet()) {
      var rows = entry.getValue().stream().map(value -> new RowMetaAndData(cell, value)).toList();
      new BeanInjector<>(info, new MemoryMetadataProvider())
          .setProperty(meta, entry.getKey(), rows, "cell");
    }
    assertEquals("{bad=[], rest=[1, 2], review=[3], west=[0]}", numbers(withAllTargets(meta)));
  }

  @Test
  void targetsFollowTheEditor() throws HopException {
    RouteRowsMeta meta = twoStreams();
    PipelineMeta pipeline = withAllTargets(meta);
    pipeline.findTransform("west").setName("coast");
    assertTrue(meta.cleanAfterHopFromRemove(pipeline.findTransform("review")));
    meta.searchInfoAndTargetTransforms(pipeline.getTransforms());
    assertEquals(List.of("coast", "rest", "bad"), meta.targets());

    IStream choice = meta.getOptionalStreams().get(0);
    assertEquals("Rows of costly", choice.getDescription());
    choice.setTransformMeta(pipeline.findTransform("review"));
    meta.handleStreamSelection(choice);
    assertEquals("{bad=[2], coast=[0, 2], rest=[1], review=[0, 3]}", numbers(pipeline));
  }

  @Test
  void verifyingShowsTheMarkedSource() {
    RouteRowsMeta meta = routing(new StreamLine("", "n >", ""));
    List<ICheckResult> remarks = new ArrayList<>();
    meta.check(remarks, null, null, orders, null, new String[0], null, new Variables(), null);
    assertEquals(ICheckResult.TYPE_RESULT_ERROR, remarks.get(0).getType());
    assertTrue(remarks.get(0).getText().contains("n >"), remarks.get(0).getText());
  }
}
