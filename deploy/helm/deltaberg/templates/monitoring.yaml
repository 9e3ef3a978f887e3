{{- if .Values.monitoring.enabled }}
{{- $labels := merge (include "deltaberg.labels" . | fromYaml) .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "deltaberg.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "deltaberg.selector" . | nindent 6 }}
  endpoints:
    - port: catalog
      path: /metrics
      scheme: {{ include "deltaberg.scheme" . }}
      authorization:
        credentials:
          name: {{ required "monitoring.tokenSecret.name must name the Secret with the token for /metrics" .Values.monitoring.tokenSecret.name }}
          key: {{ .Values.monitoring.tokenSecret.key }}
      {{- with .Values.monitoring.tlsConfig }}
      tlsConfig: {{- toYaml . | nindent 8 }}
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "deltaberg.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
