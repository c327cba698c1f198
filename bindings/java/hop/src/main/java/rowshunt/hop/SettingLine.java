package rowshunt.hop;

import org.apache.hop.metadata.api.HopMetadataProperty;

/** One of rowshunt's settings or limits, by its name. The value may hold variables. */
public class SettingLine {
  @HopMetadataProperty(
      injectionKey = "SETTING",
      injectionKeyDescription = "The name of a setting or a limit",
      injectionGroupKey = "SETTINGS")
  private String name;

  @HopMetadataProperty(
      injectionKey = "SETTING_VALUE",
      injectionKeyDescription = "The value of the setting",
      injectionGroupKey = "SETTINGS")
  private String value;

  public SettingLine() {}

  public SettingLine(String name, String value) {
    this.name = name;
    this.value = value;
  }

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  public String getValue() {
    return value;
  }

  public void setValue(String value) {
    this.value = value;
  }
}
