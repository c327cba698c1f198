package rowshunt.hop;

import java.util.List;
import org.apache.hop.core.IRowSet;

/** A transform that gets rows. Its copies get them in turn. */
final class Target {
  private final IRowSet[] copies;
  private int turn;
  private long lastRow = -1;

  Target(List<IRowSet> copies) {
    this.copies = copies.toArray(new IRowSet[0]);
  }

  /** Whether this row is new here. Several streams may share a target, which gets a row once. */
  boolean claim(long row) {
    boolean isNew = row != lastRow;
    lastRow = row;
    return isNew;
  }

  IRowSet next() {
    turn = turn + 1 < copies.length ? turn + 1 : 0;
    return copies[turn];
  }
}
