package rowshunt.benchmarks;

import java.util.Date;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hop.core.HopEnvironment;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.logging.LogLevel;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.RowMeta;
import org.apache.hop.core.row.value.ValueMetaFactory;
import org.apache.hop.core.xml.XmlHandler;
import org.apache.hop.metadata.serializer.memory.MemoryMetadataProvider;
import org.apache.hop.pipeline.Pipeline;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.RowProducer;
import org.apache.hop.pipeline.engines.local.LocalPipelineEngine;

/**
 * Times whole pipelines, from an Injector to a Dummy for each stream: one with a Filter Rows for
 * each condition, and one with the plugin, which gets the same XML. It prints the least seconds of
 * both.
 */
public final class HopPipelines {
  private static final int RUNS = 4;
  private static final Map<String, Integer> TYPES =
      Map.of(
          "bigint",
          IValueMeta.TYPE_INTEGER,
          "string",
          IValueMeta.TYPE_STRING,
          "date",
          IValueMeta.TYPE_DATE);

  private final Workload workload;
  private final Object[][] rows;
  private final IRowMeta fields = new RowMeta();
  private final int passes;

  private HopPipelines(Workload workload, int rowCount) throws HopException {
    this.workload = workload;
    rows =
        workload.rows(
            (type, value) ->
                value != null && type.equals("date")
                    ? new Date(TimeUnit.DAYS.toMillis((Long) value))
                    : value);
    passes = Math.max(1, rowCount / rows.length);
    for (Map.Entry<String, String> column : workload.types().entrySet()) {
      fields.addValueMeta(
          ValueMetaFactory.createValueMeta(column.getKey(), TYPES.get(column.getValue())));
    }
  }

  /** The arguments are a workload's file and the number of rows. */
  public static void main(String[] arguments) throws Exception {
    HopEnvironment.init();
    HopPipelines bench =
        new HopPipelines(Workload.read(arguments[0]), Integer.parseInt(arguments[1]));
    double ours = Double.MAX_VALUE;
    double theirs = Double.MAX_VALUE;
    for (int run = 0; run < RUNS; run++) {
      ours = Math.min(ours, bench.seconds(bench.withPlugin()));
      theirs = Math.min(theirs, bench.seconds(bench.withFilterRows()));
    }
    System.out.println(ours + " " + theirs);
  }

  private String withFilterRows() {
    StringBuilder transforms = new StringBuilder();
    StringBuilder hops = new StringBuilder();
    for (int rule = 0; rule < workload.peer().size(); rule++) {
      String settings =
          "<compare>"
              + workload.peer().get(rule)
              + "</compare><send_true_to>s"
              + rule
              + "</send_true_to>";
      transforms.append(transform("filter" + rule, "FilterRows", settings));
      hops.append(hop("in", "filter" + rule)).append(hop("filter" + rule, "s" + rule));
    }
    return transforms + "<order>" + hops + "</order>";
  }

  private String withPlugin() {
    StringBuilder streams = new StringBuilder();
    StringBuilder hops = new StringBuilder(hop("in", "route"));
    for (int rule = 0; rule < workload.peer().size(); rule++) {
      String condition = XmlHandler.addTagValue("condition", workload.peer().get(rule));
      streams.append("<stream>" + condition + "<target>s" + rule + "</target></stream>");
      hops.append(hop("route", "s" + rule));
    }
    return transform("route", "Rowshunt", "<streams>" + streams + "</streams>")
        + "<order>"
        + hops
        + "</order>";
  }

  private double seconds(String middle) throws HopException {
    long[] counts = new long[workload.peer().size()];
    StringBuilder xml = new StringBuilder(middle).append(transform("in", "Injector", ""));
    for (int rule = 0; rule < counts.length; rule++) {
      xml.append(transform("s" + rule, "Dummy", ""));
    }
    String whole = "<pipeline><info><name>benchmark</name></info>" + xml + "</pipeline>";
    var node = XmlHandler.loadXmlString(whole, PipelineMeta.XML_TAG);
    Pipeline pipeline =
        new LocalPipelineEngine(new PipelineMeta(node, new MemoryMetadataProvider()));
    pipeline.setMetadataProvider(new MemoryMetadataProvider());
    pipeline.setLogLevel(LogLevel.ERROR);

    long started = System.nanoTime();
    pipeline.prepareExecution();
    RowProducer producer = pipeline.addRowProducer("in", 0);
    pipeline.startThreads();
    for (int pass = 0; pass < passes && pipeline.getErrors() == 0; pass++) {
      for (Object[] row : rows) {
        producer.putRow(fields, row);
      }
    }
    producer.finished();
    pipeline.waitUntilFinished();
    double seconds = (System.nanoTime() - started) / 1e9;

    for (int rule = 0; rule < counts.length; rule++) {
      counts[rule] = pipeline.getTransform("s" + rule, 0).getLinesRead();
    }
    workload.check(counts, passes);
    return seconds;
  }

  private static String transform(String name, String type, String settings) {
    return "<transform><name>%s</name><type>%s</type><distribute>N</distribute><copies>1</copies>%s</transform>"
        .formatted(name, type, settings);
  }

  private static String hop(String from, String to) {
    return "<hop><from>%s</from><to>%s</to><enabled>Y</enabled></hop>".formatted(from, to);
  }
}
