package io.deltaberg.overlay;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** A client's changes to the metadata of a table or view. */
final class Updates {
  private Updates() {}

  /** The location that a request asks for, if any. */
  static Optional<String> location(UpdateTableRequest request) {
    return request.updates().stream()
        .filter(MetadataUpdate.SetLocation.class::isInstance)
        .map(update -> ((MetadataUpdate.SetLocation) update).location())
        .reduce((earlier, later) -> later);
  }

  /** The same request, with the server's choice of location in place of the client's. */
  static UpdateTableRequest at(String folder, UpdateTableRequest request) {
    List<MetadataUpdate> updates = new ArrayList<>(request.updates());
    updates.removeIf(MetadataUpdate.SetLocation.class::isInstance);
    updates.add(new MetadataUpdate.SetLocation(folder));
    return new UpdateTableRequest(request.requirements(), updates);
  }

  static CreateTableRequest at(String folder, CreateTableRequest request) {
    return CreateTableRequest.builder()
        .withName(request.name())
        .withSchema(request.schema())
        .withPartitionSpec(request.spec())
        .withWriteOrder(request.writeOrder())
        .setProperties(request.properties())
        .withLocation(folder)
        .build();
  }

  /** Runs one of Iceberg's handlers, whose builders reject nonsense with several exceptions. */
  static <T> T apply(Supplier<T> handler) {
    try {
      return handler.get();
    } catch (NullPointerException | IndexOutOfBoundsException | ClassCastException e) {
      throw new IllegalArgumentException(
          "Invalid metadata: a schema, partition spec, sort order or version is missing", e);
    } catch (IllegalStateException | UnsupportedOperationException e) {
      throw new IllegalArgumentException("Invalid metadata: " + e.getMessage(), e);
    }
  }
}
