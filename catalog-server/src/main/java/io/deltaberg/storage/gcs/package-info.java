/** Storage in Google Cloud Storage. */
package io.deltaberg.storage.gcs;
