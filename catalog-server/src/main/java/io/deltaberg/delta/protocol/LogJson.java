package io.deltaberg.delta.protocol;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;

/** The parser for the JSON in a Delta log, and its limits. */
public final class LogJson {
  /** The longest line of a commit, in bytes. */
  public static final int MAX_LINE = 64 << 20;

  public static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(MAX_LINE).build())
              .build());

  private LogJson() {}
}
