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
  private static final String VARY =
      String.join(", ", "Accept-Encoding", Delegation.HEADER, ReaderHeaders.NAMES);

  private record Members(
      Map<String, String> config, List<Delegation.Credential> storageCredentials) {}

  private TableReply() {}

  static void send(Call call, LoadTableBody reply, Delegation.@Nullable Vended credential) {
    String etag = etag(reply, credential);
    call.replyHeader("ETag", etag).replyHeader("Vary", VARY);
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
  private static String etag(LoadTableBody reply, Delegation.@Nullable Vended credential) {
    String etag = reply.etag();
    return credential == null
        ? etag
        : etag.substring(0, etag.length() - 1) + "-" + credential.tag() + "\"";
  }

  /** A proxy that compresses replies hands our tag back as a weak one. */
  private static boolean matches(List<String> sent, String etag) {
    return !sent.isEmpty()
        && (sent.contains(etag) || sent.contains("W/" + etag) || sent.contains("*"));
  }

  private static byte[] members(Delegation.Vended credential) {
    byte[] object = Json.write(new Members(credential.config(), credential.forLoad()));
    return Arrays.copyOfRange(object, 1, object.length - 1);
  }
}
