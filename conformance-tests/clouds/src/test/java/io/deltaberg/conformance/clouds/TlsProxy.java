package io.deltaberg.conformance.clouds;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * A company's proxy on loopback. It demands a password, answers for any host under {@code .test}
 * with a certificate from its own authority, and passes the plain bytes to that port on loopback.
 */
final class TlsProxy implements AutoCloseable {
  private static final Pattern CONNECT = Pattern.compile("CONNECT ([a-z.]+\\.test):(\\d+) ");
  private static final String LOGIN =
      Base64.getEncoder().encodeToString("user:p@ss".getBytes(UTF_8));

  private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<String> hosts = ConcurrentHashMap.newKeySet();
  private final KeyPair authority = newKeys();
  private final KeyPair server = newKeys();

  TlsProxy() throws Exception {
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket client = listener.accept();
                var ignored = threads.submit(() -> serve(client));
              }
            });
  }

  String url() {
    return "http://user:p%40ss@127.0.0.1:" + listener.getLocalPort();
  }

  /** The hosts with which a client has completed a handshake. */
  Set<String> hosts() {
    return hosts;
  }

  String authorityPem() throws Exception {
    return "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
        .formatted(
            Base64.getMimeEncoder()
                .encodeToString(certificate("authority", authority).getEncoded()));
  }

  private Void serve(Socket client) throws Exception {
    try (client) {
      String head = Proxy.readHead(client.getInputStream());
      while (!head.contains(LOGIN)) {
        reply(
            client,
            "407 Password needed\r\nProxy-Authenticate: Basic realm=\"p\"\r\nContent-Length: 0");
        head = Proxy.readHead(client.getInputStream());
      }
      Matcher target = CONNECT.matcher(head);
      if (!target.lookingAt()) {
        return null;
      }
      reply(client, "200 OK");
      try (SSLSocket tls =
              (SSLSocket)
                  context(target.group(1)).getSocketFactory().createSocket(client, null, true);
          Socket store =
              new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(target.group(2)))) {
        tls.startHandshake();
        hosts.add(target.group(1));
        var unused =
            threads.submit(
                () -> {
                  try (store) {
                    return tls.getInputStream().transferTo(store.getOutputStream());
                  }
                });
        store.getInputStream().transferTo(tls.getOutputStream());
      }
    }
    return null;
  }

  private static void reply(Socket client, String head) throws IOException {
    client.getOutputStream().write(("HTTP/1.1 " + head + "\r\n\r\n").getBytes(UTF_8));
  }

  private SSLContext context(String host) throws Exception {
    KeyStore keys = KeyStore.getInstance("JKS");
    keys.load(null, null);
    keys.setKeyEntry(
        host, server.getPrivate(), new char[1], new Certificate[] {certificate(host, server)});
    KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
    managers.init(keys, new char[1]);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    return context;
  }

  private Certificate certificate(String name, KeyPair keys) throws Exception {
    return new JcaX509CertificateConverter()
        .getCertificate(
            new JcaX509v3CertificateBuilder(
                    new X500Name("CN=authority"),
                    BigInteger.valueOf(name.length()),
                    Date.from(Instant.EPOCH),
                    Date.from(Instant.now().plus(Duration.ofDays(1))),
                    new X500Name("CN=" + name),
                    keys.getPublic())
                .addExtension(
                    Extension.basicConstraints, true, new BasicConstraints(keys.equals(authority)))
                .addExtension(
                    Extension.subjectAlternativeName,
                    false,
                    new GeneralNames(new GeneralName(GeneralName.dNSName, name)))
                .build(
                    new JcaContentSignerBuilder("SHA256withECDSA").build(authority.getPrivate())));
  }

  private static KeyPair newKeys() throws Exception {
    return KeyPairGenerator.getInstance("EC").generateKeyPair();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
