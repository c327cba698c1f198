package rowshunt.hop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.core.variables.Variables;
import org.apache.hop.core.xml.XmlHandler;
import org.apache.hop.metadata.serializer.memory.MemoryMetadataProvider;
import org.apache.hop.pipeline.Pipeline;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.RowAdapter;
import org.apache.hop.pipeline.transform.TransformMeta;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Node;

/**
 * Hop's own test pipelines, with the transform in place of each Filter Rows, against their golden
 * rows. The pipelines are in {@code ../shared/conformance}, and their other transforms come from
 * the {@code plugins} folder of an installed Hop.
 */
@EnabledIfSystemProperty(named = "HOP_PLUGIN_BASE_FOLDERS", matches = ".+")
class RealPipelinesTest {
  private static final Path PIPELINES =
      Path.of(System.getProperty("repository"), "../shared/conformance/hop/pipelines/hop");

  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({
    "transforms, 0057-filter-rows-basic, Verify, golden-filter-rows-basic",
    "transforms, 0057-filter-rows-basic-old, Dummy (do nothing), golden-filter-rows-old",
    "transforms, 0057-filter-rows-targets, True, golden-filter-rows-basic",
    "transforms, 0036-rows-filter-disabled-hop, FALSE 3, golden-rows-filters-disabled-hop",
    "mdi, 0022-filter-rows-parent, Verify, golden-filter-rows"
  })
  void givesTheGoldenRows(String project, String name, String observed, String golden)
      throws Exception {
    Pipelines.startHop();
    Path folder = PIPELINES.resolve(project).toAbsolutePath();
    Files.createSymbolicLink(home.resolve("files"), folder.resolve("files"));
    try (Stream<Path> files = Files.list(folder)) {
      // A parent pipeline needs its child, whose name starts with the same number.
      for (Path file :
          files.filter(f -> f.getFileName().toString().startsWith(name.substring(0, 9))).toList()) {
        Files.writeString(home.resolve(file.getFileName()), converted(Files.readString(file)));
      }
    }
    IVariables variables = new Variables();
    variables.setVariable("PROJECT_HOME", home.toString());
    PipelineMeta meta =
        new PipelineMeta(home + "/" + name + ".hpl", new MemoryMetadataProvider(), variables);
    Pipeline pipeline = Pipelines.prepared(meta, Map.of("PROJECT_HOME", home.toString()));
    List<String> rows = new ArrayList<>();
    pipeline
        .getTransform(observed, 0)
        .addRowListener(
            new RowAdapter() {
              @Override
              public void rowReadEvent(IRowMeta fields, Object[] row) {
                rows.add(line(fields, row));
              }
            });
    Pipelines.run(pipeline);

    List<String> expected = Files.readAllLines(folder.resolve("datasets/" + golden + ".csv"));
    assertFalse(rows.isEmpty());
    assertEquals(
        expected.stream().skip(1).map(line -> line.replaceAll("\" *", "")).sorted().toList(),
        rows.stream().sorted().toList());
  }

  private static String line(IRowMeta fields, Object[] row) {
    String[] cells = new String[fields.size()];
    for (int at = 0; at < cells.length; at++) {
      try {
        cells[at] = fields.getString(row, at).strip();
      } catch (HopException e) {
        throw new IllegalStateException(e);
      }
    }
    return String.join(",", cells);
  }

  private static String converted(String hpl) throws HopException {
    String injected =
        hpl.replace("SEND_TRUE_TRANSFORM", "TARGET")
            .replace("SEND_FALSE_TRANSFORM", "DEFAULT_TARGET");
    Node root = XmlHandler.loadXmlString(injected, PipelineMeta.XML_TAG);
    for (Node transform : XmlHandler.getNodes(root, TransformMeta.XML_TAG)) {
      if ("FilterRows".equals(XmlHandler.getTagValue(transform, "type"))) {
        String condition =
            XmlHandler.formatNode(XmlHandler.getSubNode(transform, "compare", "condition"));
        String whenTrue = XmlHandler.getTagValue(transform, "send_true_to");
        RouteRowsMeta meta = Pipelines.routing(new StreamLine(null, condition, whenTrue));
        meta.setDefaultTarget(XmlHandler.getTagValue(transform, "send_false_to"));
        XmlHandler.getSubNode(transform, "type").setTextContent("Rowshunt");
        Node own = XmlHandler.loadXmlString("<own>" + meta.getXml() + "</own>", "own");
        for (Node child = own.getFirstChild(); child != null; child = child.getNextSibling()) {
          transform.appendChild(root.getOwnerDocument().importNode(child, true));
        }
      }
    }
    return XmlHandler.formatNode(root);
  }
}
