# An S3 lake on EKS, read by Snowflake. First create the secret:
#   kubectl create secret generic deltaberg \
#     --from-literal=SIGNING_KEY="$(openssl rand -hex 32)" \
#     --from-literal=SNOWFLAKE_SECRET="$(openssl rand -hex 32)" \
#     --from-literal=METRICS_TOKEN="$(openssl rand -hex 32)"
image:
  repository: registry.example.com/deltaberg

existingSecret: deltaberg

config: |
  warehouses:
    lake:
      location: s3://example-bucket/lake
      storage: {region: us-east-1}
      vending: {role-arn: "arn:aws:iam::123456789012:role/lake-reader"}
      refresh: {sqs: "https://sqs.us-east-1.amazonaws.com/123456789012/lake", cron: "0 * * * *"}
  auth:
    signing-keys: ["${file:/etc/deltaberg-secrets/SIGNING_KEY}"]
    clients:
      snowflake: {secrets: ["${file:/etc/deltaberg-secrets/SNOWFLAKE_SECRET}"]}
      prometheus: {tokens: ["${file:/etc/deltaberg-secrets/METRICS_TOKEN}"]}
    grants:
      - {to: snowflake, read: [lake]}

serviceAccount:
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::123456789012:role/deltaberg

ingress:
  enabled: true
  host: catalog.example.com
  tlsSecret: catalog-tls

monitoring:
  enabled: true
  tokenSecret:
    name: deltaberg
