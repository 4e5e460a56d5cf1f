import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Keeps the blocks in a store with a changelog, in order of time, until they expire. Voters and
 * counts are in hash maps on the heap, which are made again from the blocks at start.
 */
class HeapVoters extends SlidingVoters {
  private static final int EPOCH_S = 1_700_000_000;
  private static final int WINDOW_BITS = 2;

  // A voter's stamp is the second of its latest vote, and the number of windows that this has left.
  private record Gram(int[] counts, Long2IntOpenHashMap stamps) {}

  private final Map<String, Gram> grams = new HashMap<>();
  // By second in the high half, and a serial number in the low one.
  private KeyValueStore<Long, byte[]> blocks;
  private int serial;

  HeapVoters(int[] windowsS) {
    super(windowsS);
    if (windowsS.length > 1 << WINDOW_BITS) throw new IllegalArgumentException("too many windows");
  }

  static String[] addStores(StreamsBuilder builder) {
    var blocks = Stores.inMemoryKeyValueStore("blocks");
    builder.addStateStore(Stores.keyValueStoreBuilder(blocks, Serdes.Long(), Serdes.ByteArray()));
    return new String[] {"blocks"};
  }

  @Override
  void restore(ProcessorContext<Void, Void> context) {
    blocks = context.getStateStore("blocks");
    try (var all = blocks.all()) {
      all.forEachRemaining(
          kept -> {
            serial = Math.max(serial, kept.key.intValue());
            enter(new Block(kept.value));
          });
    }
  }

  @Override
  void count(Block block) {
    blocks.put((long) block.second() << 32 | ++serial, block.bytes());
    enter(block);
  }

  private void enter(Block block) {
    int second = block.second();
    int left = (int) Arrays.stream(expiredTo).filter(to -> second <= to).count();
    int stamp = stamp(second, left);
    block.forEachGram(
        (name, voters) -> {
          Gram gram = grams.get(name);
          if (gram == null) {
            gram = new Gram(new int[longest + 1], new Long2IntOpenHashMap(voters.remaining()));
            grams.put(name, gram);
          }
          while (voters.hasRemaining()) {
            long voter = voters.get();
            int before = gram.stamps.put(voter, stamp);
            if (before > stamp) {
              gram.stamps.put(voter, before);
              continue;
            }
            int leftBefore = before == 0 ? longest + 1 : before & (1 << WINDOW_BITS) - 1;
            for (int window = left; window < leftBefore; window++) gram.counts[window]++;
          }
        });
  }

  @Override
  void expire(int window, int toSecond) {
    try (var due = blocks.range(expiredTo[window] + 1L << 32, (toSecond + 1L << 32) - 1)) {
      due.forEachRemaining(
          kept -> {
            leave(new Block(kept.value), window);
            if (window == longest) blocks.put(kept.key, null);
          });
    }
  }

  private void leave(Block block, int window) {
    int stamp = stamp(block.second(), window);
    block.forEachGram(
        (name, voters) -> {
          Gram gram = grams.get(name);
          if (gram == null) return;
          while (voters.hasRemaining()) {
            long voter = voters.get();
            // Any other stamp is that of a later vote.
            boolean isLatest =
                window == longest
                    ? gram.stamps.remove(voter, stamp)
                    : gram.stamps.replace(voter, stamp, stamp + 1);
            if (isLatest) gram.counts[window]--;
          }
          if (gram.stamps.isEmpty()) grams.remove(name);
        });
  }

  private static int stamp(int second, int windowsLeft) {
    return second - EPOCH_S << WINDOW_BITS | windowsLeft;
  }

  @Override
  void copyCounts(Map<String, Object> counts) {
    grams.forEach((name, gram) -> counts.put(name, gram.counts));
  }
}
