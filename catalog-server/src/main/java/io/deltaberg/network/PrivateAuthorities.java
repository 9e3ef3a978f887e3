package io.deltaberg.network;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.ManagerFactoryParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.TrustManagerFactorySpi;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Adds certificate authorities to those that the JVM trusts. It is a security provider because some
 * libraries build a TLS context of their own, and all of those ask for the default trust manager.
 */
final class PrivateAuthorities extends Provider {
  private static final long serialVersionUID = 1;
  private static final String NAME = "deltaberg";

  private PrivateAuthorities(String standardAlgorithm, Collection<? extends Certificate> added) {
    super(NAME, "1", "Trusts SSL_CERT_FILE as well as the JVM's authorities");
    putService(
        new Service(this, "TrustManagerFactory", NAME, Factory.class.getName(), null, null) {
          @Override
          public Object newInstance(Object unused) throws NoSuchAlgorithmException {
            return new Factory(TrustManagerFactory.getInstance(standardAlgorithm), added);
          }
        });
  }

  static void trust(Path pem) throws IOException, GeneralSecurityException {
    Collection<? extends Certificate> added;
    try (InputStream in = new BufferedInputStream(Files.newInputStream(pem))) {
      added = CertificateFactory.getInstance("X.509").generateCertificates(in);
    }
    if (added.isEmpty()) {
      throw new CertificateException("No certificate");
    }
    Security.addProvider(new PrivateAuthorities(TrustManagerFactory.getDefaultAlgorithm(), added));
    Security.setProperty("ssl.TrustManagerFactory.algorithm", NAME);
  }

  private static final class Factory extends TrustManagerFactorySpi {
    private final TrustManagerFactory standard;
    private final Collection<? extends Certificate> added;

    Factory(TrustManagerFactory standard, Collection<? extends Certificate> added) {
      this.standard = standard;
      this.added = added;
    }

    @Override
    protected void engineInit(@Nullable KeyStore given) throws KeyStoreException {
      standard.init(given);
      List<Certificate> trusted = new ArrayList<>(added);
      trusted.addAll(
          List.of(((X509TrustManager) standard.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore all = KeyStore.getInstance(KeyStore.getDefaultType());
      try {
        all.load(null, null);
      } catch (IOException | GeneralSecurityException e) {
        throw new KeyStoreException(e);
      }
      for (int i = 0; i < trusted.size(); i++) {
        all.setCertificateEntry(Integer.toString(i), trusted.get(i));
      }
      standard.init(all);
    }

    @Override
    protected void engineInit(ManagerFactoryParameters parameters)
        throws InvalidAlgorithmParameterException {
      standard.init(parameters);
    }

    @Override
    protected TrustManager[] engineGetTrustManagers() {
      return standard.getTrustManagers();
    }
  }
}
