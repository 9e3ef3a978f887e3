package io.deltaberg.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LogLinesTest {
  private static LoggingEvent event(String message, Throwable error) {
    LoggingEvent event =
        new LoggingEvent(
            "", new LoggerContext().getLogger("test"), Level.WARN, message, error, null);
    event.setMDCPropertyMap(Map.of("requestId", "r1"));
    return event;
  }

  @Example
  void textEscapesWhatWouldForgeALineOrDriveATerminal() {
    assertThat(LogLines.text(event("a\nb\u001b[2J ü", null)))
        .endsWith("Z WARN a\\nb\\u001b[2J ü requestId=r1");
  }

  @Example
  void everyLineOfAStackTraceIsIndented() {
    String entry = LogLines.text(event("failed", new IllegalStateException("x\n2026 INFO forged")));

    assertThat(entry.lines().skip(1)).isNotEmpty().allMatch(line -> line.startsWith("  "));
  }

  @Example
  void longMessagesAreCut() {
    assertThat(LogLines.text(event("x".repeat(1_000_000), null)))
        .hasSizeLessThan(LogLines.MAX_MESSAGE + 100);
  }

  @Property(seed = "5", tries = 200)
  void jsonIsOneLineThatReadsBack(@ForAll String message) throws IOException {
    String line = LogLines.json(event(message, null));

    JsonNode json = new ObjectMapper().readTree(line);
    assertThat(line.lines()).hasSize(1);
    assertThat(json.get("message").asText()).isEqualTo(message);
    assertThat(json.get("requestId").asText()).isEqualTo("r1");
  }
}
