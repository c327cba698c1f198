package rowshunt.hop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hop.core.HopEnvironment;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.logging.HopLogStore;
import org.apache.hop.core.logging.LogLevel;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.RowMeta;
import org.apache.hop.core.variables.Variables;
import org.apache.hop.core.xml.XmlHandler;
import org.apache.hop.metadata.serializer.memory.MemoryMetadataProvider;
import org.apache.hop.pipeline.Pipeline;
import org.apache.hop.pipeline.PipelineHopMeta;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.RowProducer;
import org.apache.hop.pipeline.config.PipelineRunConfiguration;
import org.apache.hop.pipeline.engines.local.LocalPipelineEngine;
import org.apache.hop.pipeline.engines.local.LocalPipelineRunConfiguration;
import org.apache.hop.pipeline.transform.RowAdapter;
import org.apache.hop.pipeline.transform.TransformMeta;
import org.apache.hop.pipeline.transform.TransformMetaDataCombi;
import org.apache.hop.pipeline.transforms.dummy.DummyMeta;
import org.apache.hop.pipeline.transforms.injector.InjectorMeta;

/** Builds pipelines around the transform, and runs them on Hop's own engine. */
final class Pipelines {
  private Pipelines() {}

  static void startHop() throws HopException {
    HopEnvironment.init();
  }

  static IRowMeta fields(IValueMeta... fields) {
    IRowMeta row = new RowMeta();
    Arrays.stream(fields).forEach(row::addValueMeta);
    return row;
  }

  static RouteRowsMeta routing(StreamLine... lines) {
    RouteRowsMeta meta = new RouteRowsMeta();
    meta.getStreams().addAll(List.of(lines));
    return meta;
  }

  /** An Injector called "in", the transform called "route", and a Dummy for each name. */
  static PipelineMeta around(RouteRowsMeta meta, String... next) {
    PipelineMeta pipeline = new PipelineMeta();
    TransformMeta in = new TransformMeta("in", new InjectorMeta());
    TransformMeta route = new TransformMeta("route", meta);
    pipeline.addTransform(in);
    pipeline.addTransform(route);
    pipeline.addPipelineHop(new PipelineHopMeta(in, route));
    for (String name : next) {
      pipeline.addTransform(new TransformMeta(name, new DummyMeta()));
      pipeline.addPipelineHop(new PipelineHopMeta(route, pipeline.findTransform(name)));
    }
    meta.searchInfoAndTargetTransforms(pipeline.getTransforms());
    return pipeline;
  }

  static PipelineMeta savedAndLoaded(PipelineMeta pipeline) throws HopException {
    var node = XmlHandler.loadXmlString(pipeline.getXml(new Variables()), PipelineMeta.XML_TAG);
    return new PipelineMeta(node, new MemoryMetadataProvider());
  }

  static Pipeline prepared(PipelineMeta meta, Map<String, String> variables) throws HopException {
    Pipeline pipeline = new LocalPipelineEngine(meta);
    pipeline.setMetadataProvider(new MemoryMetadataProvider());
    // A pipeline that starts another looks this configuration up by its name.
    PipelineRunConfiguration local = new PipelineRunConfiguration();
    local.setName("local");
    local.setEngineRunConfiguration(new LocalPipelineRunConfiguration());
    pipeline.getMetadataProvider().getSerializer(PipelineRunConfiguration.class).save(local);
    pipeline.setLogLevel(LogLevel.ERROR);
    variables.forEach(pipeline::setVariable);
    pipeline.prepareExecution();
    return pipeline;
  }

  static Map<String, List<Object[]>> run(Pipeline pipeline, IRowMeta fields, List<Object[]> rows)
      throws HopException {
    RowProducer producer = pipeline.addRowProducer("in", 0);
    rows.forEach(row -> producer.putRow(fields, row.clone()));
    producer.finished();
    return run(pipeline);
  }

  /** The rows that each Dummy read. If the pipeline stops, its log is the exception's message. */
  static Map<String, List<Object[]>> run(Pipeline pipeline) throws HopException {
    Map<String, List<Object[]>> read = new TreeMap<>();
    for (TransformMetaDataCombi each : pipeline.getTransforms()) {
      if (each.meta instanceof DummyMeta) {
        read.putIfAbsent(each.transformName, Collections.synchronizedList(new ArrayList<>()));
        each.transform.addRowListener(
            new RowAdapter() {
              @Override
              public void rowReadEvent(IRowMeta fields, Object[] row) {
                read.get(each.transformName).add(row);
              }
            });
      }
    }
    pipeline.startThreads();
    pipeline.waitUntilFinished();
    if (pipeline.getErrors() > 0) {
      throw new HopException(
          "" + HopLogStore.getAppender().getBuffer(pipeline.getLogChannelId(), false));
    }
    return read;
  }
}
