import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.util.*;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.security.auth.callback.*;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.*;

/** Stands in for MSK: takes a token that is a URL with a right Signature Version 4. */
public class SignatureCheck implements AuthenticateCallbackHandler {
  private String secret, region;

  record Token(String value, String principalName, Long startTimeMs, long lifetimeMs, Set<String> scope)
      implements OAuthBearerToken {}

  public void configure(Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> jaas) {
    secret = (String) jaas.get(0).getOptions().get("awsSecret");
    region = (String) jaas.get(0).getOptions().get("awsRegion");
  }

  public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
    for (Callback callback : callbacks) {
      if (!(callback instanceof OAuthBearerValidatorCallback check)) {
        throw new UnsupportedCallbackException(callback);
      }
      long now = System.currentTimeMillis();
      if (isSigned(check.tokenValue())) {
        check.token(new Token(check.tokenValue(), "msk", now, now + 900_000, Set.of()));
      } else {
        check.error("invalid_token", null, null);
      }
    }
  }

  private boolean isSigned(String token) {
    try {
      URI url = new URI(new String(Base64.getUrlDecoder().decode(token), UTF_8));
      TreeMap<String, String> query = new TreeMap<>();
      for (String pair : url.getRawQuery().split("&")) {
        query.put(pair.split("=")[0], pair.split("=")[1]);
      }
      String signature = query.remove("X-Amz-Signature"), time = query.get("X-Amz-Date");
      query.remove("User-Agent");
      String parameters =
          query.entrySet().stream().map(Object::toString).collect(Collectors.joining("&"));
      String host = "host:kafka." + region + ".amazonaws.com\n";
      String request = String.join("\n", "GET", "/", parameters, host, "host", sha256(""));
      String scope = time.substring(0, 8) + "/" + region + "/kafka-cluster/aws4_request";
      byte[] key = ("AWS4" + secret).getBytes(UTF_8);
      for (String part : scope.split("/")) {
        key = hmac(key, part);
      }
      String text = String.join("\n", "AWS4-HMAC-SHA256", time, scope, sha256(request));
      return URLDecoder.decode(query.get("Action"), UTF_8).equals("kafka-cluster:Connect")
          && HexFormat.of().formatHex(hmac(key, text)).equals(signature);
    } catch (Exception unreadable) {
      return false;
    }
  }

  private static String sha256(String text) throws Exception {
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
  }

  private static byte[] hmac(byte[] key, String text) throws Exception {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }

  public void close() {}
}
