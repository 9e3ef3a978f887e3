package io.deltaberg.conformance.clouds;

import io.deltaberg.demo.SampleLake;
import io.deltaberg.demo.SampleTable;
import io.deltaberg.storage.Content;
import io.deltaberg.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A table that Delta Kernel wrote on local disk, with ten more rows in each version. */
record UploadedOrders(Path folder) {
  static final int LATEST = 8;

  static UploadedOrders write(Path folder) {
    SampleTable table = SampleLake.orders(folder);
    for (int version = 1; version <= LATEST; version++) {
      table.append(10);
    }
    return new UploadedOrders(folder);
  }

  /** Copies all data files, and the log up to a version. */
  void upload(Storage storage, String location, int version) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(f -> f.toString().endsWith(".parquet")).toList()) {
        copy(storage, location, folder.relativize(file).toString());
      }
    }
    for (int commit = 0; commit <= version; commit++) {
      commit(storage, location, commit);
    }
  }

  void commit(Storage storage, String location, int version) throws IOException {
    copy(storage, location, commitFile(version));
  }

  static String commitFile(int version) {
    return "_delta_log/%020d.json".formatted(version);
  }

  private void copy(Storage storage, String location, String file) throws IOException {
    storage.put(location + "/" + file, Content.of(Files.readAllBytes(folder.resolve(file))));
  }
}
