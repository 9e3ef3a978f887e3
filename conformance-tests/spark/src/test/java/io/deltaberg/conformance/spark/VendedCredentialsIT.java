package io.deltaberg.conformance.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltaberg.conformance.Minio;
import io.deltaberg.conformance.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark holds a catalog secret and no storage key, and reads from MinIO. */
class VendedCredentialsIT {
  @Test
  void readsGrantedTablesWithAndWithoutAMetadataRoot(@TempDir Path folder) throws Exception {
    Lake lake = Lake.create("vended");
    DeltaFolder table =
        lake.table("t1")
            .run(
                """
                CREATE TABLE $t USING delta PARTITIONED BY (part)
                TBLPROPERTIES (delta.enableDeletionVectors = true)
                AS SELECT id, concat('a b+c%=', id % 2) AS part FROM range(100)""",
                "DELETE FROM $t WHERE id % 7 = 0");

    try (Minio minio = Minio.start(folder)) {
      minio.createBucket("lake");
      minio.createBucket("metadata");
      for (String copy : new String[] {"inside/db/t1", "inside/db/t10", "apart/db/t1"}) {
        minio.upload(table.path(), "lake", copy);
      }
      Path config = Files.writeString(folder.resolve("settings.yaml"), settings(minio));
      try (ServerProcess server = ServerProcess.serve("--config", config.toString())) {
        for (String warehouse : new String[] {"inside", "apart"}) {
          String t1 = catalog(server, warehouse) + ".db.t1";
          table.rows().assertReadBy(Spark.sql("SELECT * FROM " + t1), warehouse);
          table
              .rows(0)
              .assertReadBy(Spark.sql("SELECT * FROM " + t1 + " VERSION AS OF 'v0'"), warehouse);
        }
        assertThatThrownBy(
                () -> Spark.sql("SELECT * FROM " + catalog(server, "inside") + ".db.t10"))
            .hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
      }
    }
  }

  private static String settings(Minio minio) {
    return """
        warehouses:
          inside: {location: "s3://lake/inside", storage: %1$s, vending: {}}
          apart:
            location: s3://lake/apart
            metadata-root: s3://metadata
            storage: %1$s
            vending: {}
        auth:
          signing-keys: [key-that-signs-the-tokens-0123456789]
          clients: {spark: {secrets: [secret-of-spark]}}
          grants: [{to: spark, read: [inside.db.t1, apart.db.t1]}]
        """
        .formatted(minio.storageSettings());
  }

  private static String catalog(ServerProcess server, String warehouse) {
    return Spark.catalog(
        server.uri(),
        Map.ofEntries(
            Map.entry("warehouse", warehouse),
            Map.entry("credential", "spark:secret-of-spark"),
            Map.entry("oauth2-server-uri", server.uri() + "/v1/oauth/tokens"),
            Map.entry("header.X-Iceberg-Access-Delegation", "vended-credentials")));
  }
}
