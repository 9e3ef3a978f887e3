package io.deltaberg.auth;

/** What a grant allows. Each privilege includes the ones before it. */
public enum Privilege {
  /** List, load, and receive credentials that read. */
  READ,
  /** Also create, change and drop native Iceberg namespaces, tables and views. */
  WRITE,
  /** Also refresh tables. */
  ADMIN;

  boolean includes(Privilege other) {
    return compareTo(other) >= 0;
  }
}
