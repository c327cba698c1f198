package rowshunt.hop;

import static org.apache.hop.core.util.Utils.isEmpty;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hop.core.IRowSet;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.RowDataUtil;
import org.apache.hop.pipeline.Pipeline;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.BaseTransform;
import org.apache.hop.pipeline.transform.TransformMeta;
import rowshunt.Outcome;

/** The running transform. It holds no row back, because Beam's engines push one at a time. */
public class RouteRows extends BaseTransform<RouteRowsMeta, RouteRowsData> {
  private long rowNumber;

  public RouteRows(
      TransformMeta transformMeta,
      RouteRowsMeta meta,
      RouteRowsData data,
      int copyNr,
      PipelineMeta pipelineMeta,
      Pipeline pipeline) {
    super(transformMeta, meta, data, copyNr, pipelineMeta, pipeline);
  }

  @Override
  public boolean processRow() throws HopException {
    Object[] row = getRow();
    if (row == null) {
      setOutputDone();
      return false;
    }
    if (first) {
      prepare();
      first = false;
    }
    rowNumber++;
    Outcome outcome = data.router.route(row);
    if (outcome.isFailed() && data.failedTarget == null) {
      throw new HopException("Row " + rowNumber + " cannot be routed. " + outcome.reason());
    }
    if (data.reasonPosition >= 0) {
      row = RowDataUtil.addValueData(row, data.reasonPosition, outcome.reason());
    }
    if (!data.isFilter) {
      deliver(row, outcome);
    } else if (outcome.matches(0)) {
      putRow(data.outputRowMeta, row);
    }
    if (checkFeedback(rowNumber) && isBasic()) {
      logBasic("Routed " + rowNumber + " rows");
    }
    return true;
  }

  @Override
  public void dispose() {
    if (data.router != null) {
      data.router.close();
    }
    super.dispose();
  }

  /** Targets change rows in place, so all but the last get a copy, before the last gets the row. */
  private void deliver(Object[] row, Outcome outcome) throws HopException {
    Target last = outcome.isDefault() ? data.defaultTarget : null;
    for (int at = outcome.nextMatch(0); at >= 0; at = outcome.nextMatch(at + 1)) {
      last = follow(last, data.streamTargets[at], row);
    }
    if (outcome.isFailed()) {
      last = follow(last, data.failedTarget, row);
    }
    if (last != null) {
      putRowTo(data.outputRowMeta, row, last.next());
    }
  }

  /**
   * If {@code next} is to get the row too, gives {@code last} a copy. Returns the later of them.
   */
  private Target follow(Target last, Target next, Object[] row) throws HopException {
    if (next == null || !next.claim(rowNumber)) {
      return last;
    }
    if (last != null) {
      putRowTo(data.outputRowMeta, data.outputRowMeta.cloneRow(row), last.next());
    }
    return next;
  }

  private void prepare() throws HopException {
    // The copies of a transform share its metadata, so each works on a clone.
    RouteRowsMeta own = meta.clone();
    own.convertIOMetaToTransformNames();
    data.router = new RowRouter(own, getInputRowMeta(), this);
    data.router.warnings().forEach(this::logBasic);
    data.outputRowMeta = getInputRowMeta().clone();
    own.getFields(data.outputRowMeta, getTransformName(), null, null, this, metadataProvider);
    data.reasonPosition = isEmpty(own.getReasonField()) ? -1 : getInputRowMeta().size();

    Map<String, Target> targets = new HashMap<>();
    for (String name : own.targets()) {
      targets.put(name, connect(name));
    }
    data.isFilter = targets.isEmpty();
    data.streamTargets = data.router.targets().stream().map(targets::get).toArray(Target[]::new);
    data.defaultTarget = targets.get(own.getDefaultTarget());
    data.failedTarget = targets.get(own.getFailedTarget());
  }

  /** The target of this name, or null if the hop to it is disabled. */
  private Target connect(String name) throws HopException {
    TransformMeta target = getPipelineMeta().findTransform(name);
    if (target == null
        || getPipelineMeta().findPipelineHop(getTransformMeta(), target, true) == null) {
      throw new HopException("No hop leads to the target `" + name + "`");
    }
    List<IRowSet> copies =
        getOutputRowSets().stream()
            .filter(rows -> rows.getDestinationTransformName().equalsIgnoreCase(name))
            .toList();
    if (copies.size() > 1 && target.isPartitioned()) {
      throw new HopException("The target `" + name + "` is partitioned: put a Dummy before it");
    }
    return copies.isEmpty() ? null : new Target(copies);
  }
}
