package io.deltaberg.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.EncoderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import io.deltaberg.config.Settings.LogFormat;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * Sets up Logback, which finds this class as a service; that starts faster than an XML file. The
 * log goes to standard error, and audit lines to standard output.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  private static final String OURS = "io.deltaberg";
  private static final String AUDIT = "io.deltaberg.audit";

  /** These warn about what we handle and report ourselves. */
  private static final List<String> ERRORS_ONLY =
      List.of(
          "org.eclipse.jetty",
          "io.micrometer.core.instrument.composite",
          "org.apache.hadoop",
          "org.apache.parquet",
          "org.apache.iceberg");

  /** These log, at any level, exceptions that they also throw; some log credentials. */
  private static final List<String> SILENT =
      List.of(
          "io.delta",
          "com.azure",
          "com.google",
          "software.amazon.awssdk",
          "org.apache.hc",
          "org.apache.http");

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.WARN);
    send(root, "System.err", LogLines::text);
    context.getLogger(OURS).setLevel(Level.INFO);
    ERRORS_ONLY.forEach(name -> context.getLogger(name).setLevel(Level.ERROR));
    SILENT.forEach(name -> context.getLogger(name).setLevel(Level.OFF));

    Logger audit = context.getLogger(AUDIT);
    audit.setAdditive(false);
    send(audit, "System.out", ILoggingEvent::getFormattedMessage);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  public static void use(LogFormat format) {
    send(
        logger(Logger.ROOT_LOGGER_NAME),
        "System.err",
        switch (format) {
          case TEXT -> LogLines::text;
          case JSON -> LogLines::json;
        });
  }

  /** Only our own loggers, because libraries print headers and credentials at this level. */
  public static void beVerbose() {
    logger(OURS).setLevel(Level.DEBUG);
  }

  /** For commands that report each outcome themselves. */
  public static void beQuiet() {
    if (!logger(OURS).isDebugEnabled()) {
      logger(OURS).setLevel(Level.WARN);
    }
  }

  private static Logger logger(String name) {
    return (Logger) LoggerFactory.getLogger(name);
  }

  private static void send(Logger logger, String target, Function<ILoggingEvent, String> format) {
    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    appender.setContext(logger.getLoggerContext());
    appender.setTarget(target);
    appender.setEncoder(new LineEncoder(format));
    appender.start();
    logger.detachAndStopAllAppenders();
    logger.addAppender(appender);
  }

  private static final class LineEncoder extends EncoderBase<ILoggingEvent> {
    private final Function<ILoggingEvent, String> format;

    LineEncoder(Function<ILoggingEvent, String> format) {
      this.format = format;
    }

    @Override
    public byte[] encode(ILoggingEvent event) {
      return (format.apply(event) + "\n").getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public byte[] headerBytes() {
      return new byte[0];
    }

    @Override
    public byte[] footerBytes() {
      return new byte[0];
    }
  }
}
