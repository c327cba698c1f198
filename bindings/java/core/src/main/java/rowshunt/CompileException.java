package rowshunt;

/**
 * A condition, schema or setting is refused. The message shows the source, with the place marked.
 */
public final class CompileException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final String summary;
  private final boolean isForAnySchema;

  CompileException(String marked, String summary, boolean isForAnySchema) {
    super(marked);
    this.summary = summary;
    this.isForAnySchema = isForAnySchema;
  }

  /** The cause in one line, without the source. */
  public String summary() {
    return summary;
  }

  /** Whether no other schema could help, as with bad syntax or an unknown function. */
  public boolean isForAnySchema() {
    return isForAnySchema;
  }
}
