# Replicas share nothing but storage, so any number can run.
replicas: 2

image:
  # Build the Dockerfile at the root of the repository, and push it to your registry.
  repository: deltaberg
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The text of the settings file; or pass --set-file config=deltaberg.yaml. It must have `auth`.
# Running pods take up a change by themselves. Write each secret in it as
# ${file:/etc/deltaberg-secrets/NAME}, and supply NAME through one of the next two values.
config: ""

# A Secret of yours. Each key becomes a file in /etc/deltaberg-secrets, which follows the Secret,
# and an environment variable, which changes only when the pods are restarted.
existingSecret: ""

# The same, for values that the chart keeps in a Secret of its own.
secrets: {}

# Further environment variables, in Kubernetes' form.
env: []

javaOptions: -XX:MaxRAMPercentage=70 -XX:+ExitOnOutOfMemoryError

# A kubernetes.io/tls Secret, mounted at /etc/deltaberg-tls. Set it when `config` has `tls`, so
# that probes and scrapes use HTTPS.
tlsSecret: ""

resources:
  requests:
    cpu: "1"
    memory: 2Gi
  limits:
    memory: 2Gi

# Room in /tmp, where large translations and repaired copies spool.
tempSize: 10Gi

# For a lake on a shared file system, or a credentials file.
volumes: []
volumeMounts: []

serviceAccount:
  create: true
  # The release's name if empty.
  name: ""
  # Bind a cloud identity here.
  annotations: {}

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

service:
  type: ClusterIP
  port: 8181
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

# A ServiceMonitor, and the rules in alerts.yaml. Both need the Prometheus Operator.
monitoring:
  enabled: false
  # Labels by which your Prometheus selects them.
  labels: {}
  # A Secret that holds the bearer token for /metrics. Its client needs no grant.
  tokenSecret:
    name: ""
    key: METRICS_TOKEN
  # The scrape's tlsConfig, used with tlsSecret.
  tlsConfig: {}
