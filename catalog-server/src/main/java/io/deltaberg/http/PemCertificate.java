package io.deltaberg.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.deltaberg.config.Settings.Tls;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's TLS certificate and key, read from PEM files and read again when they change. */
final class PemCertificate {
  private static final Logger LOG = LoggerFactory.getLogger(PemCertificate.class);
  private static final Duration RECHECK = Duration.ofMinutes(1);

  /** The key store exists only in memory, but its API demands a password. */
  private static final String PASSWORD = "unused";

  private final Tls files;
  private final SslContextFactory.Server contexts = new SslContextFactory.Server();
  private Pem loaded;

  private record Pem(String chain, String key) {}

  PemCertificate(Tls files) throws IOException {
    this.files = files;
    this.loaded = read(files);
    contexts.setKeyStorePassword(PASSWORD);
    contexts.setKeyStore(keyStore(files, loaded));
  }

  ServerConnector connector(Server server, HttpConnectionFactory http) {
    // Probes and load balancers call by address, which the certificate does not name.
    http.getHttpConfiguration().addCustomizer(new SecureRequestCustomizer(false));
    return new ServerConnector(server, contexts, http) {
      @Override
      protected void doStart() throws Exception {
        super.doStart();
        recheckLater();
      }

      private void recheckLater() {
        getScheduler()
            .schedule(
                () -> {
                  reloadIfChanged();
                  recheckLater();
                },
                RECHECK);
      }
    };
  }

  /** Returns whether new connections now get another certificate. */
  synchronized boolean reloadIfChanged() {
    try {
      Pem current = read(files);
      if (current.equals(loaded)) {
        return false;
      }
      KeyStore renewed = keyStore(files, current);
      contexts.reload(factory -> factory.setKeyStore(renewed));
      loaded = current;
      return true;
    } catch (Exception e) {
      LOG.warn("Keeping the earlier TLS certificate. {}", e.getMessage());
      return false;
    }
  }

  private static Pem read(Tls files) throws IOException {
    return new Pem(text(files.certificate()), text(files.key()));
  }

  private static String text(Path file) throws IOException {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw new IOException(
          "Cannot read the TLS file %s: it is missing or unreadable".formatted(file), e);
    }
  }

  private static KeyStore keyStore(Tls files, Pem pem) throws IOException {
    try {
      List<Certificate> chain = new ArrayList<>();
      for (Object object : objects(pem.chain())) {
        if (object instanceof X509CertificateHolder certificate) {
          chain.add(new JcaX509CertificateConverter().getCertificate(certificate));
        }
      }
      if (chain.isEmpty()) {
        throw new IOException("there is no PEM certificate");
      }
      PrivateKey key = privateKey(pem.key());
      requirePair(chain.get(0), key);
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("server", key, PASSWORD.toCharArray(), chain.toArray(Certificate[]::new));
      return store;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw new IOException(
          "Cannot use %s and %s for TLS: %s"
              .formatted(files.certificate(), files.key(), e.getMessage()),
          e);
    }
  }

  private static PrivateKey privateKey(String pem) throws IOException {
    for (Object object : objects(pem)) {
      Object key = object instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : object;
      if (key instanceof PrivateKeyInfo info) {
        return new JcaPEMKeyConverter().getPrivateKey(info);
      }
    }
    throw new IOException("there is no unencrypted PEM private key");
  }

  /** A renewal replaces the two files one after the other, and a mixed pair fails every client. */
  private static void requirePair(Certificate certificate, PrivateKey key)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    if (!signature.verify(signed)) {
      throw new GeneralSecurityException("the key is not the first certificate's");
    }
  }

  private static List<Object> objects(String pem) throws IOException {
    List<Object> objects = new ArrayList<>();
    try (PEMParser parser = new PEMParser(new StringReader(pem))) {
      for (Object object = parser.readObject(); object != null; object = parser.readObject()) {
        objects.add(object);
      }
    }
    return objects;
  }
}
