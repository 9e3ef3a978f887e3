package io.deltaberg.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.deltaberg.config.Settings.Tls;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PemCertificateTest {
  private Tls files;

  @BeforeEach
  void nameFiles(@TempDir Path folder) {
    files = new Tls(folder.resolve("tls.crt"), folder.resolve("tls.key"));
  }

  @Test
  void takesUpARenewalOnlyOnceBothFilesAgree() throws Exception {
    write(files.key(), new JcaPKCS8Generator(writeCertificate().getPrivate(), null));
    PemCertificate certificate = new PemCertificate(files);
    assertThat(certificate.reloadIfChanged()).isFalse();

    KeyPair renewed = writeCertificate();
    assertThat(certificate.reloadIfChanged()).isFalse();

    write(files.key(), renewed.getPrivate());
    assertThat(files.key()).content().startsWith("-----BEGIN RSA PRIVATE KEY");
    assertThat(certificate.reloadIfChanged()).isTrue();
  }

  @Test
  void saysWhatIsWrongWithTheFiles() throws Exception {
    assertRefused("tls.crt: it is missing");
    Files.writeString(files.certificate(), "not PEM");
    Files.writeString(files.key(), "not PEM");
    assertRefused("no PEM certificate");
    KeyPair first = writeCertificate();
    assertRefused("no unencrypted PEM private key");
    write(files.key(), first.getPrivate());
    writeCertificate();
    assertRefused("the key is not the first certificate's");
  }

  private void assertRefused(String message) {
    assertThatIOException()
        .isThrownBy(() -> new PemCertificate(files))
        .withMessageContaining(message);
  }

  private KeyPair writeCertificate() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    KeyPair pair = generator.generateKeyPair();
    X500Name name = new X500Name("CN=localhost");
    Date start = Date.from(Instant.EPOCH);
    write(
        files.certificate(),
        new JcaX509v3CertificateBuilder(name, BigInteger.ONE, start, start, name, pair.getPublic())
            .build(new JcaContentSignerBuilder("SHA256withRSA").build(pair.getPrivate())));
    return pair;
  }

  private static void write(Path file, Object object) throws IOException {
    try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      pem.writeObject(object);
    }
  }
}
