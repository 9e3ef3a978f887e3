package io.deltaberg.conformance.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectStoreWritesIT {
  @Test
  void writerUsesItsOwnCredentialsAndAReaderIsVendedOneFolder(@TempDir Path folder)
      throws Exception {
    try (Minio minio = Minio.start(folder)) {
      Lake lake = Lake.on(minio, folder);
      lake.orders().commit("append=1");
      try (ServerProcess server = lake.serve()) {
        String settings =
            """
            uri, endpoint, region, key, secret = "%s", "%s", "%s", "%s", "%s"
            """
                .formatted(
                    server.uri(),
                    minio.endpoint(),
                    Minio.REGION,
                    Minio.ACCESS_KEY,
                    Minio.SECRET_KEY);
        String script =
            """
            import os
            from pyiceberg.catalog import load_catalog

            def connect(client, storage):
                return load_catalog(uri=uri, credential=client + ":" + os.environ["CLIENT_SECRET"], **storage)

            def can_read(io, location):
                try:
                    return bool(io.new_input(location).open().read())
                except OSError:
                    return False

            writer = connect("analyst", {
                "s3.endpoint": endpoint, "client.region": region,
                "client.access-key-id": key, "client.secret-access-key": secret})
            orders = writer.load_table("sales.orders")
            rows = orders.scan().to_arrow()
            writer.create_namespace("results")
            with writer.create_table_transaction("results.copy", rows.schema) as creation:
                creation.append(rows)
            writer.load_table("results.copy").append(rows)
            other = writer.create_table("results.other", rows.schema)

            copy = connect("snowflake", {}).load_table("results.copy")
            print(copy.scan().to_arrow().num_rows)
            print([can_read(copy.io, table.metadata_location) for table in (copy, other, orders)])

            writer.purge_table("results.copy")
            print([can_read(other.io, table.metadata_location) for table in (copy, other, orders)])
            """;

        assertThat(Scripts.python(List.of(settings, script)).lines())
            .containsExactly("6", "[True, False, False]", "[False, True, True]");
      }
    }
  }
}
