package rowshunt.hop;

import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.pipeline.transform.BaseTransformData;

/** What one running copy of the transform sets up when its first row comes. */
public class RouteRowsData extends BaseTransformData {
  RowRouter router;
  IRowMeta outputRowMeta;

  /** The position of the field for the reason, or -1. */
  int reasonPosition;

  /** Whether there are no targets, so that matching rows go to the main output. */
  boolean isFilter;

  /** The target of each stream. Here and below, null stands for none or for a disabled hop. */
  Target[] streamTargets;

  Target defaultTarget;
  Target failedTarget;
}
