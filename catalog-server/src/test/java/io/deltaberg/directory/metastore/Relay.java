package io.deltaberg.directory.metastore;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes TCP connections on to a port on loopback. It counts what is sent, and can cut them. */
public final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final AtomicInteger writes = new AtomicInteger();
  private volatile boolean down;

  public Relay(int target) throws IOException {
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            if (down) {
              client.close();
              continue;
            }
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            open.add(client);
            inBackground(() -> copy(client, server, writes));
            inBackground(() -> copy(server, client, new AtomicInteger()));
          }
        });
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // Closing a socket is how each of these threads is ended.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private static void copy(Socket from, Socket to, AtomicInteger count) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[8192];
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        count.incrementAndGet();
        to.getOutputStream().write(buffer, 0, length);
      }
    }
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Grows by at least one with each call. */
  public int writes() {
    return writes.get();
  }

  /** Either way, the connections that are open now are cut. */
  public void setDown(boolean down) throws IOException {
    this.down = down;
    for (Socket socket : open) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    setDown(true);
  }
}
