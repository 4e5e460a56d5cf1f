import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Keeps each voter's latest vote for a gram as an entry of a Streams store, with a changelog. The
 * counts and the journal for expiry are made again from those at start.
 */
class StoredVoters extends SlidingVoters {
  private final Map<String, int[]> counts = new HashMap<>();
  private final TreeMap<Integer, List<Bytes>> journal = new TreeMap<>();
  // From a voter and a gram to the second of the vote.
  private KeyValueStore<Bytes, Integer> votes;

  StoredVoters(int[] windowsS) {
    super(windowsS);
  }

  static String[] addStores(StreamsBuilder builder, boolean onDisk) {
    var votes =
        onDisk ? Stores.persistentKeyValueStore("votes") : Stores.inMemoryKeyValueStore("votes");
    builder.addStateStore(Stores.keyValueStoreBuilder(votes, Serdes.Bytes(), Serdes.Integer()));
    return new String[] {"votes"};
  }

  @Override
  void restore(ProcessorContext<Void, Void> context) {
    votes = context.getStateStore("votes");
    try (var all = votes.all()) {
      all.forEachRemaining(vote -> enter(vote.key, countsOf(gramOf(vote.key)), 0, vote.value));
    }
  }

  @Override
  void count(Block block) {
    int second = block.second();
    block.forEachGram(
        (gram, voters) -> {
          int[] own = countsOf(gram);
          byte[] name = gram.getBytes(StandardCharsets.UTF_8);
          while (voters.hasRemaining()) {
            var bytes = ByteBuffer.allocate(8 + name.length).putLong(voters.get()).put(name);
            Bytes key = Bytes.wrap(bytes.array());
            Integer before = votes.get(key);
            if (before != null && before >= second) continue;
            votes.put(key, second);
            enter(key, own, before == null ? 0 : before, second);
          }
        });
  }

  private void enter(Bytes key, int[] own, int before, int second) {
    journal.computeIfAbsent(second, unused -> new ArrayList<>()).add(key);
    for (int window = 0; window <= longest; window++) {
      if (before <= expiredTo[window] && second > expiredTo[window]) own[window]++;
    }
  }

  @Override
  void expire(int window, int toSecond) {
    var due = journal.subMap(expiredTo[window], false, toSecond, true);
    for (var second : due.entrySet()) {
      for (Bytes key : second.getValue()) {
        if (!second.getKey().equals(votes.get(key))) continue; // Renewed since.
        String gram = gramOf(key);
        int left = --counts.get(gram)[window];
        if (window < longest) continue;
        votes.put(key, null);
        if (left == 0) counts.remove(gram);
      }
    }
    if (window == longest) due.clear();
  }

  private int[] countsOf(String gram) {
    return counts.computeIfAbsent(gram, unused -> new int[longest + 1]);
  }

  private static String gramOf(Bytes key) {
    return new String(key.get(), 8, key.get().length - 8, StandardCharsets.UTF_8);
  }

  @Override
  void copyCounts(Map<String, Object> all) {
    all.putAll(counts);
  }
}
