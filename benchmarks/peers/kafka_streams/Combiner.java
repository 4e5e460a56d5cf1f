import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.*;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;

/**
 * Gathers a task's votes by gram, and shuffles them in blocks.
 *
 * <p>They must leave before the task's offsets are committed, and a processor has no hook for that.
 * But a cached table passes on its changes just then. So the first search after each commit goes
 * into one, and its coming out sends the blocks.
 */
class Combiner {
  private static final int BLOCK_BYTES = 256 << 10;
  private static final int MOST_KNOWN_QUERIES = 100_000;

  private final Map<Integer, Map<String, LongArrayList>> votersBySecond = new HashMap<>();
  private final Map<String, String[]> knownGrams = new HashMap<>();
  private int searches;

  static KStream<Integer, byte[]> shuffle(KStream<byte[], byte[]> messages, int partitions) {
    // A thread that was paused may still commit a task that has since gone to another.
    ThreadLocal<Map<TaskId, Combiner>> combiners = ThreadLocal.withInitial(HashMap::new);
    StreamPartitioner<Integer, byte[]> byKey = (topic, key, block, n) -> Optional.of(Set.of(key));
    return messages
        .processValues(() -> new Gatherer(combiners))
        .toTable(
            Materialized.<byte[], byte[]>as(Stores.lruMap("commits", 1))
                .withKeySerde(Serdes.ByteArray())
                .withValueSerde(Serdes.ByteArray())
                .withLoggingDisabled())
        .toStream()
        .process(() -> new Sender(combiners, partitions))
        .repartition(
            Repartitioned.with(Serdes.Integer(), Serdes.ByteArray())
                .withNumberOfPartitions(partitions)
                .withStreamPartitioner(byKey));
  }

  private static class Gatherer extends ContextualFixedKeyProcessor<byte[], byte[], byte[]> {
    private final ThreadLocal<Map<TaskId, Combiner>> combiners;
    private final Combiner own = new Combiner();

    Gatherer(ThreadLocal<Map<TaskId, Combiner>> combiners) {
      this.combiners = combiners;
    }

    @Override
    public void process(FixedKeyRecord<byte[], byte[]> message) {
      Search search = Search.read(message.value());
      if (own.knownGrams.size() > MOST_KNOWN_QUERIES) own.knownGrams.clear();
      int second = (int) (message.timestamp() / 1000);
      var voters = own.votersBySecond.computeIfAbsent(second, unused -> new HashMap<>());
      long voter = search.voter();
      for (String gram : own.knownGrams.computeIfAbsent(search.query(), Search::grams)) {
        voters.computeIfAbsent(gram, unused -> new LongArrayList(2)).add(voter);
      }
      if (own.searches++ == 0) {
        combiners.get().put(context().taskId(), own);
        context().forward(message);
      }
    }
  }

  private static class Sender extends ContextualProcessor<byte[], byte[], Integer, byte[]> {
    private final ThreadLocal<Map<TaskId, Combiner>> combiners;
    private final Block.Writer[] writers;

    Sender(ThreadLocal<Map<TaskId, Combiner>> combiners, int partitions) {
      this.combiners = combiners;
      this.writers = new Block.Writer[partitions];
      Arrays.setAll(writers, unused -> new Block.Writer());
    }

    @Override
    public void process(Record<byte[], byte[]> first) {
      Combiner own = combiners.get().get(context().taskId());
      own.votersBySecond.forEach(this::sendSecond);
      for (int to = 0; to < writers.length; to++) send(to, Block.ofSearches(own.searches));
      own.votersBySecond.clear();
      own.searches = 0;
    }

    private void sendSecond(int second, Map<String, LongArrayList> votersByGram) {
      votersByGram.forEach(
          (gram, voters) -> {
            // By the high bits, since the hash maps on the other side go by the low ones.
            int to = ((gram.hashCode() * 0x9e3779b9) >>> 16) % writers.length;
            writers[to].add(gram, voters);
            if (writers[to].size() > BLOCK_BYTES) send(to, writers[to].take(second));
          });
      for (int to = 0; to < writers.length; to++) {
        if (writers[to].size() > 0) send(to, writers[to].take(second));
      }
    }

    private void send(int partition, Block block) {
      context().forward(new Record<>(partition, block.bytes(), context().currentSystemTimeMs()));
    }
  }
}
