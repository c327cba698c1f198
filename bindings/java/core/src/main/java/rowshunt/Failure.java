package rowshunt;

/** Why one stream's condition could not be evaluated for one row. */
public final class Failure {
  private final int stream;
  private final String code;
  private final String message;

  Failure(int stream, String code, String message) {
    this.stream = stream;
    this.code = code;
    this.message = message;
  }

  /** The stream's position in {@link Router#streams}. */
  public int stream() {
    return stream;
  }

  /** A stable name for the cause: Spark's error condition, where it has one. */
  public String code() {
    return code;
  }

  /** The stream, the part of the condition, the values and the cause. */
  public String message() {
    return message;
  }

  @Override
  public String toString() {
    return message;
  }
}
