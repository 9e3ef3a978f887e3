package io.deltaberg.api.iceberg;

import io.deltaberg.catalog.LoadTableBody;
import io.deltaberg.http.Call;
import io.deltaberg.http.Json;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends a Delta table's cached reply, or 304. This is the server's hot path. */
final class TableReply {
  private record Members(
      Map<String, String> config, List<Delegation.Credential> storageCredentials) {}

  private TableReply() {}

  static void send(Call call, LoadTableBody reply, Delegation.@Nullable Credential credential) {
    String etag = etag(reply, credential);
    call.replyHeader("ETag", etag).replyHeader("Vary", "Accept-Encoding, " + Delegation.HEADER);
    if (matches(call.headerItems("If-None-Match"), etag)) {
      call.status(304);
      return;
    }
    List<ByteBuffer> body;
    if (call.acceptsGzip()) {
      call.replyHeader("Content-Encoding", "gzip");
      body =
          credential == null
              ? List.of(ByteBuffer.wrap(reply.gzip()))
              : reply.gzip(members(credential));
    } else {
      body =
          credential == null
              ? List.of(ByteBuffer.wrap(reply.plain()))
              : reply.plain(members(credential));
    }
    call.replyVerbatim(Json.MEDIA_TYPE, body);
  }

  /** After a 304 a client goes on with its old credential, so a new one must change the tag. */
  private static String etag(LoadTableBody reply, Delegation.@Nullable Credential credential) {
    String etag = reply.etag();
    return credential == null
        ? etag
        : "%s-%s\""
            .formatted(etag.substring(0, etag.length() - 1), credential.expiresAt().toEpochMilli());
  }

  /** A proxy that compresses replies hands our tag back as a weak one. */
  private static boolean matches(List<String> sent, String etag) {
    return !sent.isEmpty()
        && (sent.contains(etag) || sent.contains("W/" + etag) || sent.contains("*"));
  }

  /** In both places: PyIceberg and Java's Azure reader look only in {@code config}. */
  private static byte[] members(Delegation.Credential credential) {
    byte[] object = Json.write(new Members(credential.config(), List.of(credential)));
    return Arrays.copyOfRange(object, 1, object.length - 1);
  }
}
