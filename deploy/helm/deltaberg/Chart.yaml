apiVersion: v2
name: deltaberg
description: An Iceberg REST catalog that serves Delta Lake tables in place
type: application
version: 0.1.0
appVersion: 0.1.0
