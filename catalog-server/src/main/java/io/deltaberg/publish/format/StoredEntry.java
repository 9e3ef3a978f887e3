package io.deltaberg.publish.format;

import io.deltaberg.translate.values.MetricsCodec;
import java.nio.ByteBuffer;
import org.apache.iceberg.ContentFile;

/**
 * A live entry of a stored manifest.
 *
 * @param file without its metrics
 * @param metrics as {@link MetricsCodec} encodes them, so that a rewrite can copy them
 */
public record StoredEntry(ContentFile<?> file, ByteBuffer metrics) {
  public FileEntry toFileEntry() {
    return FileEntry.of(file, metrics);
  }
}
