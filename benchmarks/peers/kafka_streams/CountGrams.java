import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.state.*;

/**
 * Kafka Streams as a peer. Arguments and output are as in job.py. MODE is "memory" or "rocksdb" for
 * different users per gram in sliding windows, or "tumbling" for plain counts.
 */
public class CountGrams {
  public record Search(String query, String user) {}

  static final ObjectMapper JSON = new ObjectMapper();
  static final LongAdder read = new LongAdder();

  public static void main(String[] args) throws Exception {
    String mode = args[0];
    long[] windowsMs =
        Arrays.stream(args[3].split(",")).mapToLong(s -> 1000 * Long.parseLong(s)).toArray();
    long checkAfter = Long.parseLong(args[4]);

    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, Long> votes =
        builder.stream(args[2], Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
            .flatMap((user, message) -> votes(message))
            .repartition(Repartitioned.with(Serdes.String(), Serdes.Long()))
            .peek((gram, voter) -> read.add(gram.charAt(0) == 'q' ? 1 : 0));
    if (mode.equals("tumbling")) {
      countSearches(votes, Duration.ofMillis(windowsMs[windowsMs.length - 1]));
    } else {
      SlidingVoters.addStores(builder, mode.equals("rocksdb"));
      votes.process(() -> new SlidingVoters(windowsMs), "votes", "counts");
    }

    KafkaStreams streams = new KafkaStreams(builder.build(), settings(args[1], args[2]));
    streams.start();
    while (checkAfter == 0 || read.sum() < checkAfter) {
      if (streams.state().hasStartedOrFinishedShuttingDown()) System.exit(1);
      System.out.println("read " + read.sum());
      Thread.sleep(100);
    }
    Thread.sleep(3000); // For the last searches' other grams, and for expiry.
    JSON.writeValue(new File("counts.json"), counts(streams, mode));
    System.out.println("checked");
  }

  static Properties settings(String broker, String topic) {
    Properties settings = new Properties();
    settings.put("application.id", topic + "-streams");
    settings.put("bootstrap.servers", broker);
    settings.put("state.dir", "state");
    settings.put("num.stream.threads", Runtime.getRuntime().availableProcessors());
    settings.put("statestore.cache.max.bytes", 256 << 20);
    settings.put("producer.batch.size", 256 << 10);
    settings.put("producer.linger.ms", 50);
    settings.put("consumer.max.poll.records", 5000);
    return settings;
  }

  static void countSearches(KStream<String, Long> votes, Duration size) {
    Duration grace = Duration.ofSeconds(10);
    votes
        .groupByKey(Grouped.with(Serdes.String(), Serdes.Long()))
        .windowedBy(TimeWindows.ofSizeAndGrace(size, grace))
        .count(Materialized.as(Stores.inMemoryWindowStore("counts", size.plus(grace), size, false)));
  }

  static List<KeyValue<String, Long>> votes(byte[] message) {
    Search search;
    try {
      search = JSON.readValue(message, Search.class);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    long voter = 0xcbf29ce484222325L; // FNV-1a
    for (byte part : search.user().getBytes(StandardCharsets.UTF_8)) {
      voter = (voter ^ part) * 0x100000001b3L;
    }
    List<KeyValue<String, Long>> votes = new ArrayList<>();
    for (String gram : grams(search.query())) votes.add(KeyValue.pair(gram, voter));
    return votes;
  }

  static Set<String> grams(String query) {
    String text = query.toLowerCase(Locale.ROOT);
    List<String> words = new ArrayList<>();
    for (int start = 0, end = 0; end <= text.length(); end++) {
      char letter = end < text.length() ? text.charAt(end) : ' ';
      if (letter >= 'a' && letter <= 'z' || letter >= '0' && letter <= '9') continue;
      if (end > start) words.add(text.substring(start, end));
      start = end + 1;
    }
    Set<String> grams = new HashSet<>();
    grams.add("q" + String.join(" ", words));
    for (int order = 1; order <= 3; order++) {
      for (int start = 0; start + order <= words.size(); start++) {
        grams.add(order + String.join(" ", words.subList(start, start + order)));
      }
    }
    return grams;
  }

  static Map<String, Object> counts(KafkaStreams streams, String mode) {
    Map<String, Object> counts = new HashMap<>();
    if (mode.equals("tumbling")) {
      var type = QueryableStoreTypes.<String, Long>windowStore();
      try (var all = streams.store(StoreQueryParameters.fromNameAndType("counts", type)).all()) {
        all.forEachRemaining(entry -> counts.put(entry.key.key(), List.of(entry.value)));
      }
    } else {
      var type = QueryableStoreTypes.<Bytes, byte[]>keyValueStore();
      try (var all = streams.store(StoreQueryParameters.fromNameAndType("counts", type)).all()) {
        all.forEachRemaining(
            entry -> counts.put(new String(entry.key.get()), SlidingVoters.decode(entry.value)));
      }
    }
    return counts;
  }
}
