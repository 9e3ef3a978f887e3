package io.deltaberg.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A MinIO server on loopback. It signs its own requests, so that it brings no AWS SDK onto a
 * client's classpath.
 */
public final class Minio implements AutoCloseable {
  public static final String REGION = "us-east-1";
  public static final String ACCESS_KEY = "minio-root-user";
  public static final String SECRET_KEY = "minio-root-secret";

  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Daemon daemon;

  private Minio(Daemon daemon) {
    this.daemon = daemon;
  }

  /** Starts a server that keeps its data in this folder. */
  public static Minio start(Path folder) throws IOException, InterruptedException {
    return start(folder, Map.of());
  }

  /** As above, with more of MinIO's settings, such as {@code MINIO_NOTIFY_WEBHOOK_*}. */
  public static Minio start(Path folder, Map<String, String> environment)
      throws IOException, InterruptedException {
    int port = Daemon.freePort();
    ProcessBuilder command =
        new ProcessBuilder(
            Programs.tool("minio/bin/minio").toString(),
            "server",
            "--quiet",
            "--address=127.0.0.1:" + port,
            "--certs-dir=" + folder.resolve("certs"),
            Files.createDirectories(folder.resolve("data")).toString());
    command.environment().put("MINIO_ROOT_USER", ACCESS_KEY);
    command.environment().put("MINIO_ROOT_PASSWORD", SECRET_KEY);
    command.environment().put("MINIO_UPDATE", "off");
    command.environment().put("MINIO_CALLHOME_ENABLE", "off");
    command.environment().put("MINIO_BROWSER", "off");
    command.environment().putAll(environment);
    return new Minio(Daemon.start(command, port, "/minio/health/cluster", 200));
  }

  public String endpoint() {
    return daemon.endpoint();
  }

  /** The value for a warehouse's {@code storage} key, with the root user's identity. */
  public String storageSettings() {
    return "{region: %s, endpoint: '%s', path-style: true, access-key-id: %s, secret-access-key: %s}"
        .formatted(REGION, endpoint(), ACCESS_KEY, SECRET_KEY);
  }

  /** The root user's identity, for an SDK's default chain. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ACCESS_KEY_ID", ACCESS_KEY, "AWS_SECRET_ACCESS_KEY", SECRET_KEY, "AWS_REGION", REGION);
  }

  public void createBucket(String bucket) throws IOException, InterruptedException {
    send("PUT", bucket, "", new byte[0]);
  }

  public void put(String bucket, String key, byte[] bytes)
      throws IOException, InterruptedException {
    send("PUT", bucket + "/" + key, "", bytes);
  }

  /** Copies every file below a local folder to {@code s3://bucket/prefix}, in name order. */
  public void upload(Path folder, String bucket, String prefix)
      throws IOException, InterruptedException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        put(bucket, prefix + "/" + folder.relativize(file), Files.readAllBytes(file));
      }
    }
  }

  /**
   * Sends a request as the root user, and fails unless it succeeds.
   *
   * @param path {@code bucket} or {@code bucket/key}, as plain text
   * @param query empty, or sorted and encoded with an {@code =} after each name: {@code
   *     notification=}
   */
  public byte[] send(String method, String path, String query, byte[] body)
      throws IOException, InterruptedException {
    String encoded =
        "/"
            + URLEncoder.encode(path, UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replace("%7E", "~")
                .replace("%2F", "/");
    URI uri = URI.create(endpoint() + encoded + (query.isEmpty() ? "" : "?" + query));
    String time = STAMP.format(Instant.now());
    HttpRequest request =
        HttpRequest.newBuilder(uri)
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .header("x-amz-content-sha256", "UNSIGNED-PAYLOAD")
            .header("x-amz-date", time)
            .header("Authorization", signature(method, uri, query, time))
            .build();
    HttpResponse<byte[]> reply = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
    if (reply.statusCode() >= 300) {
      throw new IOException("%s %s: %s".formatted(method, path, new String(reply.body(), UTF_8)));
    }
    return reply.body();
  }

  private static String signature(String method, URI uri, String query, String time) {
    String signed = "host;x-amz-content-sha256;x-amz-date";
    String request =
        String.join(
            "\n",
            method,
            uri.getRawPath(),
            query,
            "host:" + uri.getAuthority(),
            "x-amz-content-sha256:UNSIGNED-PAYLOAD",
            "x-amz-date:" + time,
            "",
            signed,
            "UNSIGNED-PAYLOAD");
    List<String> scope = List.of(time.substring(0, 8), REGION, "s3", "aws4_request");
    try {
      byte[] key = ("AWS4" + SECRET_KEY).getBytes(UTF_8);
      for (String part : scope) {
        key = hmac(key, part);
      }
      HexFormat hex = HexFormat.of();
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(request.getBytes(UTF_8));
      String text =
          String.join("\n", "AWS4-HMAC-SHA256", time, String.join("/", scope), hex.formatHex(hash));
      return "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s"
          .formatted(ACCESS_KEY, String.join("/", scope), signed, hex.formatHex(hmac(key, text)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }

  @Override
  public void close() {
    daemon.close();
  }
}
