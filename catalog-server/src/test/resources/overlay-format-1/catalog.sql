-- A dump of the SQLite database that deltaberg 0.1.0 wrote, with LAKE for the lake's location.
-- Never change this folder: a new format gets a folder of its own.
CREATE TABLE deltaberg_folders (
  folder VARCHAR(1000) PRIMARY KEY,
  catalog_name VARCHAR(255) NOT NULL,
  table_namespace VARCHAR(255) NOT NULL,
  table_name VARCHAR(255) NOT NULL,
  state VARCHAR(16) NOT NULL);
INSERT INTO "deltaberg_folders" VALUES('LAKE/_iceberg/kept','lake','results','kept','LIVE');
INSERT INTO "deltaberg_folders" VALUES('LAKE/_iceberg/staged','lake','results','staged','STAGED');
INSERT INTO "deltaberg_folders" VALUES('LAKE/_iceberg/dropped','lake','results','dropped','DROPPED');
INSERT INTO "deltaberg_folders" VALUES('LAKE/_iceberg/recent','lake','results','recent','LIVE');
CREATE TABLE deltaberg_overlay (format INTEGER NOT NULL);
INSERT INTO "deltaberg_overlay" VALUES(1);
CREATE TABLE iceberg_namespace_properties(catalog_name VARCHAR(255) NOT NULL,namespace VARCHAR(255) NOT NULL,property_key VARCHAR(255),property_value VARCHAR(1000),PRIMARY KEY (catalog_name, namespace, property_key));
INSERT INTO "iceberg_namespace_properties" VALUES('lake','results','owner','finance');
INSERT INTO "iceberg_namespace_properties" VALUES('lake','results','exists','true');
CREATE TABLE iceberg_tables(catalog_name VARCHAR(255) NOT NULL,table_namespace VARCHAR(255) NOT NULL,table_name VARCHAR(255) NOT NULL,metadata_location VARCHAR(1000),previous_metadata_location VARCHAR(1000), iceberg_type VARCHAR(5),PRIMARY KEY (catalog_name, table_namespace, table_name));
INSERT INTO "iceberg_tables" VALUES('lake','results','kept','LAKE/_iceberg/kept/metadata/00000-344d63ff-8ca9-41a6-aa0a-fcfef46682e2.metadata.json',NULL,'TABLE');
INSERT INTO "iceberg_tables" VALUES('lake','results','recent','LAKE/_iceberg/recent/metadata/00000-03468468-a10e-491f-9789-6e04d54c2ffe.metadata.json',NULL,'VIEW');
CREATE INDEX deltaberg_folders_by_name ON deltaberg_folders (catalog_name, table_namespace, table_name);
