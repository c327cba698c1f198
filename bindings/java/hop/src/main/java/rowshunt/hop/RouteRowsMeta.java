package rowshunt.hop;

import static org.apache.hop.core.util.Utils.isEmpty;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.hop.core.CheckResult;
import org.apache.hop.core.ICheckResult;
import org.apache.hop.core.annotations.Transform;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.value.ValueMetaString;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.metadata.api.HopMetadataProperty;
import org.apache.hop.metadata.api.IHopMetadataProvider;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.BaseTransformMeta;
import org.apache.hop.pipeline.transform.ITransformIOMeta;
import org.apache.hop.pipeline.transform.TransformIOMeta;
import org.apache.hop.pipeline.transform.TransformMeta;
import org.apache.hop.pipeline.transform.stream.IStream;
import org.apache.hop.pipeline.transform.stream.Stream;
import org.apache.hop.pipeline.transform.stream.StreamIcon;

/** What a pipeline file says about the transform, and how Hop's editor sees its targets. */
@Transform(
    id = "Rowshunt",
    name = "Route rows (rowshunt)",
    description = "Sends each row to every target whose Spark SQL or Hop condition it matches",
    image = "rowshunt/hop/rowshunt.svg",
    categoryDescription = "i18n:org.apache.hop.pipeline.transform:BaseTransform.Category.Flow",
    keywords = {"filter", "switch", "route", "sql"})
public class RouteRowsMeta extends BaseTransformMeta<RouteRows, RouteRowsData> {
  @HopMetadataProperty(groupKey = "streams", key = "stream", injectionGroupKey = "STREAMS")
  private List<StreamLine> streams = new ArrayList<>();

  @HopMetadataProperty(
      key = "rules_file",
      injectionKey = "RULES_FILE",
      injectionKeyDescription = "A file of further streams")
  private String rulesFile;

  @HopMetadataProperty(
      key = "rules_step",
      injectionKey = "RULES_STEP",
      injectionKeyDescription = "The filter to take, if the rules file is a pipeline")
  private String rulesStep;

  @HopMetadataProperty(
      key = "first_match",
      injectionKey = "FIRST_MATCH",
      injectionKeyDescription = "Send each row only to the first stream that it matches")
  private boolean firstMatch;

  @HopMetadataProperty(
      key = "default_target",
      injectionKey = "DEFAULT_TARGET",
      injectionKeyDescription = "The transform that gets the rows that match nothing")
  private String defaultTarget;

  @HopMetadataProperty(
      key = "failed_target",
      injectionKey = "FAILED_TARGET",
      injectionKeyDescription = "The transform that gets the rows that cannot be evaluated")
  private String failedTarget;

  @HopMetadataProperty(
      key = "reason_field",
      injectionKey = "REASON_FIELD",
      injectionKeyDescription = "A new field that says why a row failed")
  private String reasonField;

  @HopMetadataProperty(groupKey = "settings", key = "setting", injectionGroupKey = "SETTINGS")
  private List<SettingLine> settings = new ArrayList<>();

  /** The names that the target streams had when they were made. The editor changes the streams. */
  private List<String> streamTargets = List.of();

  @Override
  public RouteRowsMeta clone() {
    RouteRowsMeta copy = (RouteRowsMeta) super.clone();
    copy.streams = new ArrayList<>();
    streams.forEach(
        s -> copy.streams.add(new StreamLine(s.getName(), s.getCondition(), s.getTarget())));
    copy.settings = new ArrayList<>();
    settings.forEach(s -> copy.settings.add(new SettingLine(s.getName(), s.getValue())));
    return copy;
  }

  /** Every output gets the reason, because Beam's engines give all of them one layout. */
  @Override
  public void getFields(
      IRowMeta row,
      String origin,
      IRowMeta[] info,
      TransformMeta next,
      IVariables variables,
      IHopMetadataProvider metadataProvider) {
    if (!isEmpty(reasonField)) {
      IValueMeta reason = new ValueMetaString(variables.resolve(reasonField));
      reason.setOrigin(origin);
      row.addValueMeta(reason);
    }
  }

  @Override
  public void check(
      List<ICheckResult> remarks,
      PipelineMeta pipeline,
      TransformMeta transform,
      IRowMeta input,
      String[] inputs,
      String[] outputs,
      IRowMeta info,
      IVariables variables,
      IHopMetadataProvider metadataProvider) {
    try (RowRouter router = new RowRouter(this, input, variables)) {
      remarks.add(
          new CheckResult(ICheckResult.TYPE_RESULT_OK, "The conditions compile", transform));
      for (String warning : router.warnings()) {
        remarks.add(new CheckResult(ICheckResult.TYPE_RESULT_WARNING, warning, transform));
      }
    } catch (HopException e) {
      remarks.add(new CheckResult(ICheckResult.TYPE_RESULT_ERROR, e.getSuperMessage(), transform));
    }
    for (String target : targets()) {
      if (!List.of(outputs).contains(target)) {
        String problem = "No enabled hop leads to the target `" + target + "`";
        remarks.add(new CheckResult(ICheckResult.TYPE_RESULT_ERROR, problem, transform));
      }
    }
  }

  /** Each transform that gets rows, once: Beam's engines refuse two streams with one target. */
  List<String> targets() {
    List<String> all = new ArrayList<>();
    streams.forEach(line -> all.add(line.getTarget()));
    all.add(defaultTarget);
    all.add(failedTarget);
    return all.stream().filter(target -> !isEmpty(target)).distinct().toList();
  }

  @Override
  public ITransformIOMeta getTransformIOMeta() {
    ITransformIOMeta io = getTransformIOMeta(false);
    if (io == null) {
      io = new TransformIOMeta(true, true, false, false, false, true);
      streamTargets = targets();
      for (String target : streamTargets) {
        StreamIcon icon = target.equals(failedTarget) ? StreamIcon.ERROR : StreamIcon.TARGET;
        io.addStream(
            new Stream(IStream.StreamType.TARGET, null, "Rows for " + target, icon, target));
      }
      setTransformIOMeta(io);
    }
    return io;
  }

  @Override
  public void searchInfoAndTargetTransforms(List<TransformMeta> transforms) {
    convertIOMetaToTransformNames();
    resetTransformIoMeta();
    for (IStream stream : getTransformIOMeta().getTargetStreams()) {
      stream.setTransformMeta(TransformMeta.findTransform(transforms, stream.getSubject()));
    }
  }

  /** Follows the targets that were renamed or replaced in the editor. */
  @Override
  public void convertIOMetaToTransformNames() {
    ITransformIOMeta io = getTransformIOMeta(false);
    if (io != null) {
      List<String> before = streamTargets;
      List<String> after = new ArrayList<>();
      for (IStream stream : io.getTargetStreams()) {
        after.add(
            stream.getTransformMeta() == null
                ? before.get(after.size())
                : stream.getTransformName());
      }
      retarget(target -> before.contains(target) ? after.get(before.indexOf(target)) : target);
      streamTargets = after;
    }
  }

  @Override
  public boolean cleanAfterHopFromRemove(TransformMeta to) {
    convertIOMetaToTransformNames();
    if (to == null || !targets().contains(to.getName())) {
      return false;
    }
    retarget(target -> target.equals(to.getName()) ? null : target);
    resetTransformIoMeta();
    return true;
  }

  /** The choices that the editor offers for a new hop. */
  @Override
  public List<IStream> getOptionalStreams() {
    List<IStream> choices = new ArrayList<>();
    for (int at = 0; at < streams.size(); at++) {
      if (isEmpty(streams.get(at).getTarget())) {
        choices.add(new Choice("Rows of " + streamName(at), streams.get(at)::setTarget));
      }
    }
    if (isEmpty(defaultTarget)) {
      choices.add(new Choice("Rows that match nothing", this::setDefaultTarget));
    }
    if (isEmpty(failedTarget)) {
      choices.add(new Choice("Rows that fail", this::setFailedTarget));
    }
    return choices;
  }

  @Override
  public void handleStreamSelection(IStream selected) {
    convertIOMetaToTransformNames();
    if (selected instanceof Choice choice) {
      List<TransformMeta> known = new ArrayList<>(List.of(choice.getTransformMeta()));
      getTransformIOMeta()
          .getTargetStreams()
          .forEach(stream -> known.add(stream.getTransformMeta()));
      known.removeIf(transform -> transform == null);
      choice.setTarget.accept(choice.getTransformName());
      searchInfoAndTargetTransforms(known);
    }
  }

  @Override
  public boolean excludeFromCopyDistributeVerification() {
    return true;
  }

  /** What messages call the stream on a line of the table. */
  String streamName(int line) {
    String name = streams.get(line).getName();
    return isEmpty(name) ? "condition " + (line + 1) : name;
  }

  private void retarget(UnaryOperator<String> change) {
    UnaryOperator<String> ifSet = target -> isEmpty(target) ? target : change.apply(target);
    streams.forEach(line -> line.setTarget(ifSet.apply(line.getTarget())));
    defaultTarget = ifSet.apply(defaultTarget);
    failedTarget = ifSet.apply(failedTarget);
  }

  private static final class Choice extends Stream {
    final Consumer<String> setTarget;

    Choice(String description, Consumer<String> setTarget) {
      super(StreamType.TARGET, null, description, StreamIcon.TARGET, null);
      this.setTarget = setTarget;
    }
  }

  public List<StreamLine> getStreams() {
    return streams;
  }

  public void setStreams(List<StreamLine> streams) {
    this.streams = streams;
  }

  public String getRulesFile() {
    return rulesFile;
  }

  public void setRulesFile(String rulesFile) {
    this.rulesFile = rulesFile;
  }

  public String getRulesStep() {
    return rulesStep;
  }

  public void setRulesStep(String rulesStep) {
    this.rulesStep = rulesStep;
  }

  public boolean isFirstMatch() {
    return firstMatch;
  }

  public void setFirstMatch(boolean firstMatch) {
    this.firstMatch = firstMatch;
  }

  public String getDefaultTarget() {
    return defaultTarget;
  }

  public void setDefaultTarget(String defaultTarget) {
    this.defaultTarget = defaultTarget;
  }

  public String getFailedTarget() {
    return failedTarget;
  }

  public void setFailedTarget(String failedTarget) {
    this.failedTarget = failedTarget;
  }

  public String getReasonField() {
    return reasonField;
  }

  public void setReasonField(String reasonField) {
    this.reasonField = reasonField;
  }

  public List<SettingLine> getSettings() {
    return settings;
  }

  public void setSettings(List<SettingLine> settings) {
    this.settings = settings;
  }
}
