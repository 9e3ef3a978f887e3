package io.deltaberg.cli;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaberg.cli.report.Text;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.TreeMap;

/** The two log formats. In both, text from a table or a request cannot start a line of its own. */
public final class LogLines {
  public static final int MAX_MESSAGE = 8_000;
  private static final int MAX_STACK_TRACE = 32_000;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);

  private LogLines() {}

  public static String text(ILoggingEvent event) {
    StringBuilder line = new StringBuilder(TIME.format(event.getInstant()));
    line.append(' ').append(event.getLevel()).append(' ').append(Text.oneLine(message(event)));
    new TreeMap<>(event.getMDCPropertyMap())
        .forEach((key, value) -> line.append(Text.oneLine(" " + key + "=" + value)));
    stackTrace(event)
        .lines()
        .forEach(frame -> line.append("\n  ").append(Text.oneLine(frame.replace("\t", "  "))));
    return line.toString();
  }

  public static String json(ILoggingEvent event) {
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("time", TIME.format(event.getInstant()))
            .put("level", event.getLevel().toString())
            .put("logger", event.getLoggerName())
            .put("message", message(event));
    new TreeMap<>(event.getMDCPropertyMap()).forEach(line::put);
    if (event.getThrowableProxy() != null) {
      line.put("stackTrace", stackTrace(event));
    }
    return line.toString();
  }

  private static String message(ILoggingEvent event) {
    return cut(String.valueOf(event.getFormattedMessage()), MAX_MESSAGE);
  }

  private static String stackTrace(ILoggingEvent event) {
    return cut(ThrowableProxyUtil.asString(event.getThrowableProxy()), MAX_STACK_TRACE);
  }

  private static String cut(String text, int limit) {
    return text.length() <= limit ? text : text.substring(0, limit) + "...";
  }
}
