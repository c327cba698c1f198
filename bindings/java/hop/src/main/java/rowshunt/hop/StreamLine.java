package rowshunt.hop;

import org.apache.hop.metadata.api.HopMetadataProperty;

/** One line of the transform's table: a condition, and the transform that gets its rows. */
public class StreamLine {
  @HopMetadataProperty(
      injectionKey = "STREAM",
      injectionKeyDescription = "The name of the stream",
      injectionGroupKey = "STREAMS")
  private String name;

  @HopMetadataProperty(
      injectionKey = "CONDITION",
      injectionKeyDescription = "The condition, in Spark SQL or Hop XML",
      injectionGroupKey = "STREAMS")
  private String condition;

  @HopMetadataProperty(
      injectionKey = "TARGET",
      injectionKeyDescription = "The transform that gets the stream's rows",
      injectionGroupKey = "STREAMS")
  private String target;

  public StreamLine() {}

  /** Any of the three may be null. A line without a condition names a stream of the rules file. */
  public StreamLine(String name, String condition, String target) {
    this.name = name;
    this.condition = condition;
    this.target = target;
  }

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  public String getCondition() {
    return condition;
  }

  public void setCondition(String condition) {
    this.condition = condition;
  }

  public String getTarget() {
    return target;
  }

  public void setTarget(String target) {
    this.target = target;
  }
}
