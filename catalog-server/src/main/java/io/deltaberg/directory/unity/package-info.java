/** The client of Unity Catalog, be it the open-source server or a Databricks workspace. */
package io.deltaberg.directory.unity;
