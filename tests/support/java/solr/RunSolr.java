import java.nio.file.Path;
import org.apache.solr.embedded.JettyConfig;
import org.apache.solr.embedded.JettySolrRunner;

/** Serves the Solr home in the first argument on loopback, at the port in the second. */
public class RunSolr {
  public static void main(String[] args) throws Exception {
    String home = Path.of(args[0]).toAbsolutePath().toString();
    JettyConfig config = JettyConfig.builder().setPort(Integer.parseInt(args[1])).build();
    new JettySolrRunner(home, config).start();
    Thread.currentThread().join();
  }
}
