import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.*;

public record Search(String query, String user) {
  private static final ObjectReader JSON = new ObjectMapper().readerFor(Search.class);

  static Search read(byte[] message) {
    try {
      return JSON.readValue(message);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  long voter() {
    long voter = 0xcbf29ce484222325L; // FNV-1a
    for (byte part : user.getBytes(StandardCharsets.UTF_8)) voter = (voter ^ part) * 0x100000001b3L;
    return voter;
  }

  /** As in job.py. */
  static String[] grams(String query) {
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
    return grams.toArray(String[]::new);
  }
}
