package io.deltaberg.conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;

/**
 * A certificate for 127.0.0.1 and its key, as PEM files.
 *
 * @param trustStore makes a client trust the certificate
 */
public record SelfSigned(Path certificate, Path key, KeyStore trustStore) {
  private static final String PASSWORD = "changeit";

  public static SelfSigned in(Path folder)
      throws IOException, InterruptedException, GeneralSecurityException {
    Path store = folder.resolve("keys.p12");
    ProcessBuilder keytool =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/keytool",
            "-keystore",
            store.toString(),
            "-storepass",
            PASSWORD);
    String options =
        "-genkeypair -alias server -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1";
    keytool.command().addAll(List.of(options.split(" ")));
    Command.output(keytool);
    KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    byte[] key = keys.getKey("server", PASSWORD.toCharArray()).getEncoded();
    return new SelfSigned(
        writePem(
            folder.resolve("tls.crt"), "CERTIFICATE", keys.getCertificate("server").getEncoded()),
        writePem(folder.resolve("tls.key"), "PRIVATE KEY", key),
        keys);
  }

  /** The value for the settings' {@code tls} key. */
  public String settings() {
    return "{certificate: '%s', key: '%s'}".formatted(certificate, key);
  }

  private static Path writePem(Path file, String label, byte[] der) throws IOException {
    return Files.writeString(
        file,
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
  }
}
