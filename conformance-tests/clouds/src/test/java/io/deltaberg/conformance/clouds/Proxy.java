package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands between a client and a store on loopback, to record requests and to inject faults. It
 * passes bytes unchanged, so signatures hold.
 */
final class Proxy implements AutoCloseable {
  enum Fault {
    NONE,
    THROTTLE,
    DENY,
    DISCONNECT,
    SILENCE,
    /** The store does the work, but the client never hears. */
    LOSE_REPLY,
    CUT_BODY,
    /** After its first bytes, the reply never ends and is never silent for long. */
    TRICKLE,
    /** A web server's page, with all the headers of a file. */
    HTML_PAGE,
    HTML_NOT_FOUND,
    EMPTY_JSON,
    EMPTY_OK
  }

  private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");

  private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private final Queue<Fault> next = new ConcurrentLinkedQueue<>();
  private final AtomicLong downloaded = new AtomicLong();
  private final int storePort;
  private volatile Fault standing = Fault.NONE;

  Proxy(String storeEndpoint) throws IOException {
    storePort = URI.create(storeEndpoint).getPort();
    spawn(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            spawn(() -> serve(client));
          }
        });
  }

  String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  void always(Fault fault) {
    standing = fault;
  }

  /** Applies one of these to each of the coming requests. */
  void next(Fault... faults) {
    next.addAll(List.of(faults));
  }

  void reset() {
    standing = Fault.NONE;
    next.clear();
    requests.clear();
    downloaded.set(0);
  }

  /** The request lines since the last reset. */
  List<String> requests() {
    return new ArrayList<>(requests);
  }

  long downloaded() {
    return downloaded.get();
  }

  private void serve(Socket client) throws IOException {
    try (client;
        Socket store = new Socket(InetAddress.getLoopbackAddress(), storePort)) {
      client.setTcpNoDelay(true);
      store.setTcpNoDelay(true);
      AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);
      AtomicBoolean trickle = new AtomicBoolean();
      spawn(() -> passReplies(store, client, allowance, trickle));
      InputStream in = new BufferedInputStream(client.getInputStream());
      while (true) {
        String head = readHead(in);
        requests.add(head.lines().findFirst().orElseThrow());
        Fault fault = Objects.requireNonNullElse(next.poll(), standing);
        if (Set.of(Fault.NONE, Fault.LOSE_REPLY, Fault.CUT_BODY, Fault.TRICKLE).contains(fault)) {
          trickle.set(fault == Fault.TRICKLE);
          allowance.set(
              fault == Fault.NONE ? Long.MAX_VALUE : fault == Fault.LOSE_REPLY ? 0 : 10_000);
          store.getOutputStream().write(head.getBytes(ISO_8859_1));
          store.getOutputStream().write(readBody(in, head));
          continue;
        }
        if (head.contains("100-continue")) {
          client.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(ISO_8859_1));
        }
        readBody(in, head);
        if (fault == Fault.DISCONNECT) {
          return;
        } else if (fault != Fault.SILENCE) {
          answer(client, fault, head.startsWith("HEAD"));
        }
      }
    }
  }

  private static byte[] readBody(InputStream in, String head) throws IOException {
    Matcher length = LENGTH.matcher(head);
    return in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0);
  }

  private void passReplies(Socket store, Socket client, AtomicLong allowance, AtomicBoolean trickle)
      throws IOException {
    try (client) {
      OutputStream out = client.getOutputStream();
      byte[] buffer = new byte[65_536];
      for (int count; (count = store.getInputStream().read(buffer)) >= 0; ) {
        int passed = (int) Math.min(count, allowance.getAndAdd(-count));
        downloaded.addAndGet(passed);
        out.write(buffer, 0, passed);
        for (int at = passed; at < count && trickle.get(); at++) {
          out.write(buffer[at]);
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
        }
        if (passed < count) {
          return;
        }
      }
    }
  }

  private static void answer(Socket client, Fault fault, boolean headOnly) throws IOException {
    String page = "<html><body>Back soon</body></html>";
    String head =
        switch (fault) {
          case THROTTLE -> "503 Slow Down";
          case DENY -> "403 Forbidden";
          case HTML_PAGE ->
              "200 OK\r\nContent-Type: text/html\r\nETag: \"1\"\r\n"
                  + "Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT";
          case HTML_NOT_FOUND -> "404 Not Found\r\nContent-Type: text/html";
          case EMPTY_JSON -> "200 OK\r\nContent-Type: application/json";
          default -> "200 OK";
        };
    String body = head.contains("html") ? page : head.contains("json") ? "{}" : "";
    String reply =
        "HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(head, body.length(), headOnly ? "" : body);
    client.getOutputStream().write(reply.getBytes(ISO_8859_1));
  }

  static String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private void spawn(Work work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (IOException ignored) {
            // One side closed its connection.
          }
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private interface Work {
    void run() throws IOException;
  }
}
