import java.time.Duration;
import java.util.Map;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Different voters per gram in sliding windows, to the second, for one partition of the grams. */
abstract class SlidingVoters implements Processor<Integer, byte[], Void, Void> {
  private final int[] windowsS;
  // For each window, the second up to which it has expired.
  final int[] expiredTo;
  final int longest;
  volatile long searches;

  SlidingVoters(int[] windowsS) {
    this.windowsS = windowsS;
    this.expiredTo = new int[windowsS.length];
    this.longest = windowsS.length - 1;
  }

  /** Makes again, from the stores that have a changelog, all that has none. */
  abstract void restore(ProcessorContext<Void, Void> context);

  abstract void count(Block block);

  /** Takes out of a window the votes after expiredTo[window], up to this second. */
  abstract void expire(int window, int toSecond);

  abstract void copyCounts(Map<String, Object> counts);

  @Override
  public void init(ProcessorContext<Void, Void> context) {
    restore(context);
    context.schedule(Duration.ofSeconds(1), PunctuationType.WALL_CLOCK_TIME, this::slide);
  }

  @Override
  public void process(Record<Integer, byte[]> record) {
    Block block = new Block(record.value());
    if (block.second() > expiredTo[longest]) count(block);
    searches += block.searches();
  }

  private void slide(long nowMs) {
    for (int window = 0; window <= longest; window++) {
      int toSecond = (int) (nowMs / 1000) - windowsS[window] - 1;
      if (toSecond <= expiredTo[window]) continue;
      expire(window, toSecond);
      expiredTo[window] = toSecond;
    }
  }
}
