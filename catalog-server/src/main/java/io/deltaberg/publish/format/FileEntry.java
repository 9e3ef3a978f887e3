package io.deltaberg.publish.format;

import io.deltaberg.translate.values.MetricsCodec;
import java.nio.ByteBuffer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest says about a data file or a delete file.
 *
 * @param metrics as {@link MetricsCodec} encodes them
 * @param firstRowId null for a file that takes its row ids from its manifest, or has none
 * @param vector where a deletion vector lies in its Puffin file
 */
public record FileEntry(
    FileContent content,
    String location,
    FileFormat format,
    StructLike partition,
    long rows,
    long size,
    ByteBuffer metrics,
    @Nullable Long firstRowId,
    @Nullable String referencedDataFile,
    @Nullable Blob vector) {

  public record Blob(long offset, long size) {}

  public static FileEntry ofData(
      String location, StructLike partition, long rows, long size, ByteBuffer metrics) {
    return new FileEntry(
        FileContent.DATA,
        location,
        FileFormat.PARQUET,
        partition,
        rows,
        size,
        metrics,
        null,
        null,
        null);
  }

  public static FileEntry of(ContentFile<?> file) {
    return of(file, MetricsCodec.encode(file));
  }

  public static FileEntry of(ContentFile<?> file, ByteBuffer metrics) {
    DeleteFile deletes = file instanceof DeleteFile known ? known : null;
    return new FileEntry(
        file.content(),
        file.location(),
        file.format(),
        file.partition(),
        file.recordCount(),
        file.fileSizeInBytes(),
        metrics,
        file.firstRowId(),
        deletes == null ? null : deletes.referencedDataFile(),
        deletes == null || deletes.contentOffset() == null
            ? null
            : new Blob(deletes.contentOffset(), deletes.contentSizeInBytes()));
  }
}
