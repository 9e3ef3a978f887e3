package io.deltaberg.conformance.commands;

import io.deltaberg.conformance.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that has run to its end. */
record Run(int exit, String out, String err) {
  static Run deltaberg(Object... arguments) {
    return of(ServerProcess.command(Stream.of(arguments).map(Object::toString).toList()));
  }

  static Run of(ProcessBuilder builder) {
    try {
      Path out = Files.createTempFile("run", ".out");
      Path err = Files.createTempFile("run", ".err");
      Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
      try {
        int exit = process.onExit().orTimeout(3, TimeUnit.MINUTES).join().exitValue();
        return new Run(exit, Files.readString(out), Files.readString(err));
      } finally {
        process.destroyForcibly();
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
