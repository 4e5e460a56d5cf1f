import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.BiConsumer;

/**
 * What goes through the shuffle: one second's votes, grouped by gram. A block without votes says
 * how many searches the blocks before it stood for.
 */
record Block(byte[] bytes) {
  private static final int HEADER_BYTES = 8;

  static Block ofSearches(int searches) {
    return new Block(ByteBuffer.allocate(HEADER_BYTES).putInt(0).putInt(searches).array());
  }

  int second() {
    return ByteBuffer.wrap(bytes).getInt(0);
  }

  int searches() {
    return ByteBuffer.wrap(bytes).getInt(4);
  }

  void forEachGram(BiConsumer<String, LongBuffer> action) {
    ByteBuffer rest = ByteBuffer.wrap(bytes).position(HEADER_BYTES);
    while (rest.hasRemaining()) {
      int length = rest.getShort(), voters = rest.getInt(), start = rest.position();
      String gram = new String(bytes, start, length, StandardCharsets.UTF_8);
      action.accept(gram, rest.position(start + length).asLongBuffer().limit(voters));
      rest.position(start + length + 8 * voters);
    }
  }

  static class Writer {
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 20).position(HEADER_BYTES);

    void add(String gram, LongArrayList voters) {
      byte[] name = gram.getBytes(StandardCharsets.UTF_8);
      buffer.putShort((short) name.length).putInt(voters.size()).put(name);
      for (int i = 0; i < voters.size(); i++) buffer.putLong(voters.getLong(i));
    }

    int size() {
      return buffer.position() - HEADER_BYTES;
    }

    Block take(int second) {
      Block block = new Block(Arrays.copyOf(buffer.putInt(0, second).array(), buffer.position()));
      buffer.position(HEADER_BYTES);
      return block;
    }
  }
}
