package io.deltaberg.config;

import io.deltaberg.auth.AuthSettings;
import io.deltaberg.config.error.InvalidSettingException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of a server's settings, with defaults filled in.
 *
 * @param warehouses in the file's order; the first also answers with no URL prefix
 * @param auth null if callers are not authenticated, which is allowed on loopback only
 * @param port 0 for any free port
 * @param cacheSize bytes of heap for published metadata and replies
 * @param overlay null unless the catalog is writable
 */
public record Settings(
    List<WarehouseSettings> warehouses,
    @Nullable AuthSettings auth,
    String host,
    int port,
    @Nullable Tls tls,
    LogFormat logFormat,
    long cacheSize,
    @Nullable OverlaySettings overlay) {

  public static final String DEFAULT_HOST = "127.0.0.1";
  public static final int DEFAULT_PORT = 8181;

  public Settings {
    warehouses = List.copyOf(warehouses);
    if (warehouses.isEmpty()) {
      throw new InvalidSettingException(
          "warehouses", "warehouses must name at least one warehouse");
    }
    if (host.isBlank()) {
      throw new InvalidSettingException("host", "host must not be empty");
    }
    if (port < 0 || port > 65535) {
      throw new InvalidSettingException("port", "port must be from 0 to 65535, but is " + port);
    }
  }

  /** Leaves most of the heap to translations. */
  static long defaultCacheSize() {
    return Runtime.getRuntime().maxMemory() / 4;
  }

  /**
   * PEM files.
   *
   * @param certificate the server's certificate, followed by its chain
   */
  public record Tls(Path certificate, Path key) {
    public Tls {
      if (certificate == null || key == null) {
        throw new IllegalArgumentException("tls needs both certificate and key");
      }
    }
  }

  public enum LogFormat {
    TEXT,
    JSON
  }
}
