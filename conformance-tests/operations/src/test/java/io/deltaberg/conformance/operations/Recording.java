package io.deltaberg.conformance.operations;

import io.deltaberg.conformance.Orders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table that delta-rs wrote, to be played back commit by commit to any place. */
record Recording(Path table) {
  /** Puts one file of the table in place, all at once. */
  interface Target {
    void put(String path, Path file) throws IOException, InterruptedException;

    static Target folder(Path table) {
      return (path, file) -> {
        Path target = table.resolve(path);
        Path temporary = Files.createDirectories(target.getParent()).resolve(".tmp");
        Files.move(Files.copy(file, temporary), target, StandardCopyOption.ATOMIC_MOVE);
      };
    }
  }

  /** Each version appends three rows. */
  static Recording of(Path folder, int versions) throws IOException, InterruptedException {
    new Orders(folder.toString(), Map.of())
        .commit(
            IntStream.range(0, versions).mapToObj(i -> "append=" + 3 * i).toArray(String[]::new));
    return new Recording(folder);
  }

  /** Writes every data file, and version 0. */
  void create(Target target) throws IOException, InterruptedException {
    List<Path> dataFiles;
    try (Stream<Path> files = Files.walk(table)) {
      dataFiles = files.filter(file -> file.toString().endsWith(".parquet")).toList();
    }
    for (Path file : dataFiles) {
      target.put(table.relativize(file).toString(), file);
    }
    commit(target, 0);
  }

  void commit(Target target, int version) throws IOException, InterruptedException {
    String path = "_delta_log/%020d.json".formatted(version);
    target.put(path, table.resolve(path));
  }
}
