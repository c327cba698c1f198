package rowshunt;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;

/** Where one row goes. An outcome does not change. */
public final class Outcome {
  private final List<String> streams;

  /** The mask's first word is apart, so that up to 64 streams need no array. */
  private final long firstWord;

  private final long[] laterWords;
  private final List<Failure> failures;

  Outcome(List<String> streams, long firstWord, long[] laterWords, List<Failure> failures) {
    this.streams = streams;
    this.firstWord = firstWord;
    this.laterWords = laterWords;
    this.failures = failures;
  }

  /** Whether the condition of the stream at this position is true. */
  public boolean matches(int stream) {
    return (word(stream / Long.SIZE) >>> stream & 1) != 0;
  }

  /**
   * The position of the first matched stream at or after {@code from}, or -1.
   *
   * <pre>{@code
   * for (int at = outcome.nextMatch(0); at >= 0; at = outcome.nextMatch(at + 1)) { ... }
   * }</pre>
   */
  public int nextMatch(int from) {
    int at = from / Long.SIZE;
    long word = word(at) & -1L << from;
    while (word == 0) {
      if (at >= laterWords.length) {
        return -1;
      }
      word = laterWords[at++];
    }
    return at * Long.SIZE + Long.numberOfTrailingZeros(word);
  }

  /** Sixty-four bits of the mask: stream {@code i} is bit {@code i % 64} of word {@code i / 64}. */
  public long word(int at) {
    return at == 0 ? firstWord : at > laterWords.length ? 0 : laterWords[at - 1];
  }

  /** The positions of the matched streams. */
  public BitSet mask() {
    long[] words = new long[1 + laterWords.length];
    words[0] = firstWord;
    System.arraycopy(laterWords, 0, words, 1, laterWords.length);
    return BitSet.valueOf(words);
  }

  /** The names of the matched streams, in order. */
  public List<String> matched() {
    List<String> names = new ArrayList<>();
    for (int at = nextMatch(0); at >= 0; at = nextMatch(at + 1)) {
      names.add(streams.get(at));
    }
    return names;
  }

  /** Whether the row matched nothing and failed nothing. */
  public boolean isDefault() {
    return !isFailed() && nextMatch(0) < 0;
  }

  /** Whether the row belongs in {@code failed}, as well as in the streams that it matched. */
  public boolean isFailed() {
    return !failures.isEmpty();
  }

  /** The conditions that could not be evaluated, in the order of their streams. */
  public List<Failure> failures() {
    return failures;
  }

  /** The failures' messages, a line for each, or null if there is no failure. */
  public String reason() {
    return isFailed()
        ? failures.stream().map(Failure::message).collect(Collectors.joining("\n"))
        : null;
  }

  @Override
  public String toString() {
    return isFailed() ? matched() + ", failed: " + reason() : matched().toString();
  }
}
