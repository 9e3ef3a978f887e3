package io.deltaberg.conformance.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltaberg.conformance.Daemon;
import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.ServerProcess;
import io.deltaberg.conformance.operations.Recording.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One server, with a warehouse for each way to refresh, and the stores behind them. */
record RefreshedLakes(Path folder, Minio minio, Moto moto, ServerProcess server)
    implements AutoCloseable {
  static final String WEBHOOK_SECRET = "webhook-secret-0123456789";

  /** Reads a file of a table straight from its store. */
  interface Reader {
    String read(String path) throws Exception;
  }

  /** A table as its writer and a reader that skips the server see it. */
  record Table(Target target, Reader reader) {
    /** The Delta version that the stored metadata gives. It throws while there is none. */
    int publishedVersion() throws Exception {
      String generation = reader.read("_deltaberg/metadata/version-hint.text").strip();
      String metadata = reader.read("_deltaberg/metadata/v" + generation + ".metadata.json");
      return new ObjectMapper().readTree(metadata).get("last-sequence-number").asInt() - 1;
    }
  }

  static RefreshedLakes start(Path folder) throws IOException, InterruptedException {
    String port = Integer.toString(Daemon.freePort());
    Minio minio =
        Minio.start(
            folder.resolve("minio"),
            Map.of(
                "MINIO_NOTIFY_WEBHOOK_ENABLE_DELTABERG",
                "on",
                "MINIO_NOTIFY_WEBHOOK_ENDPOINT_DELTABERG",
                "http://127.0.0.1:" + port + "/events",
                "MINIO_NOTIFY_WEBHOOK_AUTH_TOKEN_DELTABERG",
                WEBHOOK_SECRET));
    minio.createBucket("hooked");
    Moto moto = new Moto();
    moto.createBucketThatNotifiesDirectly("direct");
    moto.createBucketThatNotifiesThroughSns("fanned");
    moto.createBucketThatNotifiesThroughEventBridge("bridged");
    String settings =
        """
        warehouses:
          polled: {location: "%s", refresh: {poll: 1s, idle-poll: 2s}}
          scheduled: {location: "%s", refresh: {cron: "* * * * * Asia/Tokyo"}}
          hooked:
            location: s3://hooked/lake
            storage: %s
            refresh: {webhook-secrets: [a-secret-being-rotated-out, %s]}
            tables:
              sales.paced: {max-staleness: 1h}
          queued:
            location: s3://direct/lake
            storage: %s
            refresh: {sqs: "%s"}
            tables:
              sales.fanned: {location: "s3://fanned/a b"}
              sales.bridged: {location: "s3://bridged/a b"}
          early: {location: s3://direct/early, storage: %s, refresh: {sqs: "%s-made-later"}}
        """
            .formatted(
                Files.createDirectories(folder.resolve("polled")),
                Files.createDirectories(folder.resolve("scheduled")),
                minio.storageSettings(),
                WEBHOOK_SECRET,
                moto.storageSettings(),
                moto.queueUrl(),
                moto.storageSettings(),
                moto.queueUrl());
    Path file = Files.writeString(folder.resolve("deltaberg.yaml"), settings);
    RefreshedLakes lakes =
        new RefreshedLakes(
            folder,
            minio,
            moto,
            ServerProcess.start(
                List.of("serve", "--config", file.toString(), "--port", port), Map.of()));
    // Reads and deletions too, and for every key: the server must tell what matters by itself.
    String notifications =
        """
        <NotificationConfiguration><QueueConfiguration>
          <Queue>arn:minio:sqs::DELTABERG:webhook</Queue>
          <Event>s3:ObjectCreated:*</Event>
          <Event>s3:ObjectAccessed:*</Event>
          <Event>s3:ObjectRemoved:*</Event>
        </QueueConfiguration></NotificationConfiguration>
        """;
    minio.send("PUT", "hooked", "notification=", notifications.getBytes(UTF_8));
    return lakes;
  }

  Table onDisk(String path) {
    Path table = folder.resolve(path);
    return new Table(Target.folder(table), file -> Files.readString(table.resolve(file)));
  }

  Table onMinio(String key) {
    return new Table(
        (path, file) -> minio.put("hooked", key + "/" + path, Files.readAllBytes(file)),
        path ->
            new String(minio.send("GET", "hooked/" + key + "/" + path, "", new byte[0]), UTF_8));
  }

  Table onMoto(String bucket, String key) {
    return new Table(moto.table(bucket, key), path -> moto.read(bucket, key + "/" + path));
  }

  @Override
  public void close() {
    server.close();
    moto.close();
    minio.close();
  }
}
