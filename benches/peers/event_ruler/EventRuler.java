import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import software.amazon.event.ruler.Machine;

/**
 * Times AWS event-ruler for benches/parts/matchers.py. For each folder that is named, it prints the
 * nanoseconds a message and the number of matches.
 */
public class EventRuler {
    /** The fastest pass counts. The JIT compiler needs the many passes over the first folder. */
    private static final int FIRST_PASSES = 1000, PASSES = 50;

    public static void main(String[] folders) throws Exception {
        int passes = FIRST_PASSES;
        for (String folder : folders) {
            Machine machine = Machine.builder().build();
            int number = 0;
            for (String pattern : Files.readAllLines(Path.of(folder, "patterns"))) {
                machine.addRule("s" + number++, pattern);
            }
            List<String> messages = Files.readAllLines(Path.of(folder, "messages"));
            long least = Long.MAX_VALUE, matches = 0;
            for (; passes > 0; passes--) {
                long pass = System.nanoTime();
                matches = 0;
                for (String message : messages) {
                    matches += machine.rulesForJSONEvent(message).size();
                }
                least = Math.min(least, System.nanoTime() - pass);
            }
            System.out.println((double) least / messages.size() + " " + matches);
            passes = PASSES;
        }
    }
}
