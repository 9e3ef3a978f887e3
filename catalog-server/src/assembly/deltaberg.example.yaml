# Example settings. docs/settings.md describes every key.
# ${NAME} is read from the environment. Make keys and secrets with: openssl rand -hex 32

warehouses:
  lake:
    location: /data/lake
    # For a lake in S3, with a credential for one table given to each reader:
    # location: s3://acme-data/lake
    # vending: {role-arn: "arn:aws:iam::123456789012:role/lake-reader"}

# Without auth, the server answers only its own machine. To serve others:
# host: 0.0.0.0
# tls: {certificate: /etc/deltaberg/tls.crt, key: /etc/deltaberg/tls.key}
# auth:
#   signing-keys: ["${SIGNING_KEY}"]
#   clients:
#     spark: {secrets: ["${SPARK_SECRET}"]}
#   grants:
#     - {to: spark, read: [lake]}
