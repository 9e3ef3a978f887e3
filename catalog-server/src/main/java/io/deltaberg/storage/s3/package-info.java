/** Storage in S3 and compatible stores. */
package io.deltaberg.storage.s3;
