import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.state.*;

/**
 * Kafka Streams as a peer. Arguments and output are as in job.py. MODE "heap", "memory" or
 * "rocksdb" counts different users per gram in sliding windows, and "tumbling" makes plain counts.
 *
 * <p>When a file next-topic appears, it starts afresh on the topic named there. So a run can have
 * an empty store and a warm JVM.
 */
public class CountGrams {
  private static final int THREADS = Runtime.getRuntime().availableProcessors();
  private static final Path NEXT_TOPIC = Path.of("next-topic");

  private final Queue<SlidingVoters> counters = new ConcurrentLinkedQueue<>();
  private final LongAdder tumbled = new LongAdder();
  private final KafkaStreams streams;

  public static void main(String[] args) throws Exception {
    int[] windowsS = Arrays.stream(args[3].split(",")).mapToInt(Integer::parseInt).toArray();
    String topic = args[2];
    while (true) {
      new CountGrams(args[0], args[1], topic, windowsS).run(Long.parseLong(args[4]));
      topic = Files.readString(NEXT_TOPIC);
      Files.delete(NEXT_TOPIC);
      System.gc();
    }
  }

  CountGrams(String mode, String broker, String topic, int[] windowsS) {
    StreamsBuilder builder = new StreamsBuilder();
    var messages = builder.stream(topic, Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()));
    Properties settings = settings(broker, topic);
    if (mode.equals("tumbling")) {
      countSearches(messages, Duration.ofSeconds(windowsS[windowsS.length - 1]));
    } else {
      // Votes are combined for this long. A second costs about the same, and counts later.
      settings.put("commit.interval.ms", 250);
      countVoters(builder, messages, mode, windowsS);
    }
    streams = new KafkaStreams(builder.build(), settings);
  }

  private static Properties settings(String broker, String topic) {
    Properties settings = new Properties();
    settings.put("application.id", topic + "-streams");
    settings.put("bootstrap.servers", broker);
    settings.put("state.dir", "state");
    settings.put("num.stream.threads", THREADS);
    settings.put("statestore.cache.max.bytes", 256 << 20);
    settings.put("poll.ms", 20);
    settings.put("producer.batch.size", 256 << 10);
    settings.put("producer.linger.ms", 50);
    settings.put("consumer.max.poll.records", 5000);
    settings.put("consumer.fetch.max.wait.ms", 50);
    settings.put("consumer.receive.buffer.bytes", 1 << 20);
    settings.put("consumer.isolation.level", "read_committed");
    // Or a restart would wait for the session to time out.
    settings.put("consumer.internal.leave.group.on.close", true);
    return settings;
  }

  private void countVoters(
      StreamsBuilder builder, KStream<byte[], byte[]> messages, String mode, int[] windowsS) {
    boolean onHeap = mode.equals("heap");
    String[] stores =
        onHeap
            ? HeapVoters.addStores(builder)
            : StoredVoters.addStores(builder, mode.equals("rocksdb"));
    Combiner.shuffle(messages, THREADS)
        .process(
            () -> {
              var counter = onHeap ? new HeapVoters(windowsS) : new StoredVoters(windowsS);
              counters.add(counter);
              return counter;
            },
            stores);
  }

  private void countSearches(KStream<byte[], byte[]> messages, Duration size) {
    Duration grace = Duration.ofSeconds(10);
    messages
        .flatMap(
            (user, message) ->
                Arrays.stream(Search.grams(Search.read(message).query()))
                    .map(gram -> KeyValue.pair(gram, 1L))
                    .toList())
        .repartition(Repartitioned.with(Serdes.String(), Serdes.Long()))
        .peek((gram, one) -> tumbled.add(gram.charAt(0) == 'q' ? 1 : 0))
        .groupByKey(Grouped.with(Serdes.String(), Serdes.Long()))
        .windowedBy(TimeWindows.ofSizeAndGrace(size, grace))
        .count(Materialized.as(Stores.inMemoryWindowStore("counts", size.plus(grace), size, false)));
  }

  /** The searches whose votes have been counted. Every partition of the grams hears of each. */
  private long read() {
    return tumbled.sum() + counters.stream().mapToLong(counter -> counter.searches).sum() / THREADS;
  }

  private void run(long checkAfter) throws Exception {
    streams.start();
    System.out.println("started");
    long reported = -1;
    while (!Files.exists(NEXT_TOPIC)) {
      Thread.sleep(20);
      if (streams.state().hasStartedOrFinishedShuttingDown()) System.exit(1);
      if (streams.state() != KafkaStreams.State.RUNNING || read() == reported) continue;
      reported = read();
      System.out.println("read " + reported);
      if (checkAfter > 0 && reported >= checkAfter) {
        Thread.sleep(4000); // For the last searches' other grams, and for expiry.
        new ObjectMapper().writeValue(new File("counts.json"), counts());
        System.out.println("checked");
      }
    }
    streams.close();
  }

  private Map<String, Object> counts() {
    Map<String, Object> counts = new HashMap<>();
    counters.forEach(counter -> counter.copyCounts(counts));
    if (counters.isEmpty()) {
      var type = QueryableStoreTypes.<String, Long>windowStore();
      try (var all = streams.store(StoreQueryParameters.fromNameAndType("counts", type)).all()) {
        all.forEachRemaining(entry -> counts.put(entry.key.key(), List.of(entry.value)));
      }
    }
    return counts;
  }
}
