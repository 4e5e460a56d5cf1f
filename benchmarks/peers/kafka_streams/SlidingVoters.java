import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Different voters per gram in sliding windows, to the second. Only each voter's latest vote goes to
 * a changelog: the counts and the expiry journal are made again from the votes at start.
 */
public class SlidingVoters implements Processor<String, Long, Void, Void> {
  private final long[] windowsMs;
  // For each window, the second up to which it has expired.
  private final long[] expiredTo;
  private final TreeMap<Long, List<Bytes>> journal = new TreeMap<>();
  private KeyValueStore<Bytes, Long> votes;
  private KeyValueStore<Bytes, byte[]> counts;

  SlidingVoters(long[] windowsMs) {
    this.windowsMs = windowsMs;
    this.expiredTo = new long[windowsMs.length];
  }

  static void addStores(StreamsBuilder builder, boolean onDisk) {
    var votes =
        onDisk ? Stores.persistentKeyValueStore("votes") : Stores.inMemoryKeyValueStore("votes");
    var logged = Stores.keyValueStoreBuilder(votes, Serdes.Bytes(), Serdes.Long());
    builder.addStateStore(onDisk ? logged.withCachingEnabled() : logged);
    var counts = Stores.inMemoryKeyValueStore("counts");
    builder.addStateStore(
        Stores.keyValueStoreBuilder(counts, Serdes.Bytes(), Serdes.ByteArray())
            .withLoggingDisabled());
  }

  @Override
  public void init(ProcessorContext<Void, Void> context) {
    votes = context.getStateStore("votes");
    counts = context.getStateStore("counts");
    try (var all = votes.all()) {
      all.forEachRemaining(vote -> enter(vote.key, 0, vote.value));
    }
    context.schedule(Duration.ofSeconds(1), PunctuationType.WALL_CLOCK_TIME, this::expire);
  }

  @Override
  public void process(Record<String, Long> vote) {
    long second = vote.timestamp() / 1000;
    if (second <= expiredTo[expiredTo.length - 1]) return;
    byte[] gram = vote.key().getBytes(StandardCharsets.UTF_8);
    Bytes key =
        Bytes.wrap(ByteBuffer.allocate(8 + gram.length).putLong(vote.value()).put(gram).array());
    Long before = votes.get(key);
    if (before != null && before >= second) return;
    votes.put(key, second);
    enter(key, before == null ? 0 : before, second);
  }

  private void enter(Bytes key, long before, long second) {
    journal.computeIfAbsent(second, unused -> new ArrayList<>()).add(key);
    int windows = 0;
    for (int w = 0; w < expiredTo.length; w++) {
      if (before <= expiredTo[w] && second > expiredTo[w]) windows |= 1 << w;
    }
    if (windows != 0) add(key, windows, 1);
  }

  private void expire(long nowMs) {
    int longest = windowsMs.length - 1;
    for (int w = 0; w <= longest; w++) {
      long to = Math.max(expiredTo[w], (nowMs - windowsMs[w]) / 1000 - 1);
      var due = journal.subMap(expiredTo[w], false, to, true);
      for (var second : due.entrySet()) {
        for (Bytes key : second.getValue()) {
          if (!second.getKey().equals(votes.get(key))) continue; // Renewed since.
          add(key, 1 << w, -1);
          if (w == longest) votes.put(key, null);
        }
      }
      if (w == longest) due.clear();
      expiredTo[w] = to;
    }
  }

  /** Changes the vote's gram's count in the windows whose bits are set. */
  private void add(Bytes key, int windows, int change) {
    Bytes gram = Bytes.wrap(Arrays.copyOfRange(key.get(), 8, key.get().length));
    byte[] stored = counts.get(gram);
    ByteBuffer now = ByteBuffer.wrap(stored == null ? new byte[4 * windowsMs.length] : stored);
    for (int w = 0; w < windowsMs.length; w++) {
      if ((windows >> w & 1) == 1) now.putInt(4 * w, now.getInt(4 * w) + change);
    }
    counts.put(gram, now.getInt(4 * (windowsMs.length - 1)) == 0 ? null : now.array());
  }

  static int[] decode(byte[] stored) {
    int[] counts = new int[stored.length / 4];
    ByteBuffer.wrap(stored).asIntBuffer().get(counts);
    return counts;
  }
}
