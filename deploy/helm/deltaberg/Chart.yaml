apiVersion: v2
name: deltaberg
description: An Iceberg REST catalog that serves Delta Lake tables in place
type: application
version: 0.2.0
appVersion: 0.2.0
