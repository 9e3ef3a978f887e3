/** The client of the AWS Glue Data Catalog. */
package io.deltaberg.directory.glue;
