/** Storage in Azure Blob Storage and Data Lake Storage. */
package io.deltaberg.storage.azure;
